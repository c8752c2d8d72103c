#pragma once

#include "http/request.h"

// Listens on the host and *port; a port of 0 is replaced by a free one. Stop it with
// MHD_stop_daemon(), after hub_close().
struct MHD_Daemon *server_start(const service *shared, const char *host, int *port,
                                problem *trouble);
