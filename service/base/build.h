#pragma once

// What this program was built from (its version, outside a git checkout), and with.
extern const char build_commit[], build_compiler[];
