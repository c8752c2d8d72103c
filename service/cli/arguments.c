// Flags and their help, from tables of parameters.
#include "cli/cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { TERM_COLUMNS = 30, LINE_COLUMNS = 100 };

static const param_spec *find_flag(param_tables tables, const char *flag) {
    FOR_EACH_PARAM (spec, tables)
        if (same_text(param_name(spec->name, SPELL_FLAG).text, flag))
            return spec;
    return NULL;
}

// Takes `--flag`, `--flag=value` or `--flag value`, and moves *words to its last word.
static bool parse_option(char ***words, param_tables tables, arguments *parsed, problem *trouble) {
    const char *word = **words, *equals = strchrnul(word, '=');
    phrase flag = phrase_of("%.*s", (int)(equals - word), word);
    const param_spec *spec = find_flag(tables, flag.text);
    if (!spec && !same_text(flag.text, "-o") && !same_text(flag.text, "--output"))
        return refuse(trouble, PROBLEM_BAD_INPUT, "unknown option %s; see --help", flag.text);

    const char *value = *equals                               ? equals + 1
                        : spec && spec->type == PARAM_BOOLEAN ? "true"
                                                              : *++*words;
    if (!value)
        return refuse(trouble, PROBLEM_BAD_INPUT, "%s needs a value", flag.text);
    if (spec && spec->repeats && !json_get(parsed->given, spec->name))
        cJSON_AddArrayToObject(parsed->given, spec->name);
    if (spec && spec->repeats)
        cJSON_AddItemToArray(json_get(parsed->given, spec->name), cJSON_CreateString(value));
    else if (spec)
        json_set(parsed->given, spec->name, param_from_text(spec, value));
    else
        cJSON_AddItemToArray(parsed->outputs, cJSON_CreateString(value));
    return true;
}

bool parse_arguments(char **words, param_tables tables, arguments *parsed, problem *trouble) {
    *parsed = (arguments){cJSON_CreateObject(), cJSON_CreateArray(), cJSON_CreateArray()};
    for (bool options_ended = false; *words; words++) {
        if (options_ended || **words != '-')
            cJSON_AddItemToArray(parsed->positionals, cJSON_CreateString(*words));
        else if (same_text(*words, "--"))
            options_ended = true;
        else if (same_text(*words, "--help") || same_text(*words, "-h"))
            parsed->wants_help = true;
        else if (!parse_option(&words, tables, parsed, trouble))
            return false;
    }
    return true;
}

void free_arguments(arguments *parsed) {
    cJSON_Delete(parsed->given);
    cJSON_Delete(parsed->positionals);
    cJSON_Delete(parsed->outputs);
}

static const char *environment_value(const param_spec *spec) {
    phrase name = phrase_of("MESHMARK_%s", spec->name);
    for (char *c = name.text; *c; c++)
        *c = (char)toupper(*c);
    const char *value = getenv(name.text);
    return value && *value ? value : NULL;
}

cJSON *take_options(arguments *parsed, param_tables tables, bool from_environment,
                    problem *trouble) {
    cJSON *own = cJSON_CreateObject();
    FOR_EACH_PARAM (spec, tables) {
        cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(parsed->given, spec->name);
        if (!value && from_environment && environment_value(spec))
            value = param_from_text(spec, environment_value(spec));
        if (value)
            cJSON_AddItemToObject(own, spec->name, value);
    }
    cJSON *resolved = params_resolve(tables, own, SPELL_FLAG, trouble);
    cJSON_Delete(own);
    return resolved;
}

void print_entry(const char *term, const char *description) {
    int column = printf("  %s ", term);
    for (const char *word = description; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (column + length >= LINE_COLUMNS || (word == description && column > TERM_COLUMNS)) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column < TERM_COLUMNS ? TERM_COLUMNS + 1 - column : 1, "",
                         length, word);
        word += length;
    }
    putchar('\n');
}

static void print_option(const param_spec *spec) {
    static const char *const placeholders[] = {" N", " X", "", " ", " X,...", " TEXT"};
    phrase term = param_name(spec->name, SPELL_FLAG), help = phrase_of("%s", spec->help);
    phrase_add(&term, "%s%s", placeholders[spec->type],
               spec->type == PARAM_CHOICE ? param_choices(spec, "|").text : "");
    cJSON *fallback = param_default(spec);
    bool has_default = !cJSON_IsNull(fallback) && spec->type != PARAM_BOOLEAN;
    if (has_default)
        phrase_add(&help, " (default %s%s%s)", param_to_text(fallback).text, spec->unit ? " " : "",
                   spec->unit ? spec->unit : "");
    else if (spec->unit)
        phrase_add(&help, " (%s)", spec->unit);
    cJSON_Delete(fallback);
    print_entry(term.text, help.text);
}

void print_options(const char *heading, param_tables tables) {
    printf("\n%s:\n", heading);
    FOR_EACH_PARAM (spec, tables)
        print_option(spec);
}

int run_command(const plain_command *command, char **words) {
    arguments parsed;
    problem trouble;
    cJSON *options = NULL;
    int status = EXIT_DONE;
    bool is_parsed = parse_arguments(words, command->tables, &parsed, &trouble);
    if (is_parsed && parsed.wants_help) {
        printf("%s\n\nUsage: meshmark %s\n", command->help, command->usage);
        print_options("Options, also read from MESHMARK_NAME", command->tables);
    } else {
        bool fits =
            cJSON_GetArraySize(parsed.positionals) == command->count && !parsed.outputs->child;
        if (is_parsed &&
            (fits || refuse(&trouble, PROBLEM_BAD_INPUT, "usage: meshmark %s", command->usage)))
            options = take_options(&parsed, command->tables, true, &trouble);
        status = options ? command->run(parsed.positionals, options) : complain(&trouble);
    }
    cJSON_Delete(options);
    free_arguments(&parsed);
    return status;
}
