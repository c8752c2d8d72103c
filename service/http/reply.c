#include "http/request.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_PAGE = 100, LARGEST_PAGE = 1000 };

const char *const list_queries[] = {"cursor", "limit", NULL};

const char *request_header(const request *call, const char *name) {
    return MHD_lookup_connection_value(call->connection, MHD_HEADER_KIND, name);
}

const char *request_query(const request *call, const char *name) {
    return MHD_lookup_connection_value(call->connection, MHD_GET_ARGUMENT_KIND, name);
}

bool reply_with(request *call, struct MHD_Response *response, const char *media_type) {
    if (!response)
        return refuse(&call->trouble, PROBLEM_FAILED, "out of memory");
    call->response = response;
    if (media_type)
        MHD_add_response_header(response, "Content-Type", media_type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Cache-Control", "no-cache");
    return true;
}

bool reply_text(request *call, char *text, const char *media_type) {
    return reply_with(
        call,
        text ? MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE) : NULL,
        media_type);
}

bool reply_json(request *call, cJSON *value) {
    if (!value)
        return false;
    char *text = json_print(value);
    cJSON_Delete(value);
    return reply_text(call, text, "application/json");
}

bool reply_nothing(request *call) {
    return reply_with(call, MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT), NULL);
}

bool reply_file(request *call, const char *file, const char *name, bool is_picture) {
    struct stat status;
    int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        set_system_problem(&call->trouble, "read", name);
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    if (!reply_with(call, MHD_create_response_from_fd64((uint64_t)status.st_size, descriptor),
                    is_picture ? "image/png" : "application/octet-stream"))
        return false;
    char disposition[1024] = "";
    FILE *out = fmemopen(disposition, sizeof disposition - 1, "w");
    if (out) {
        fprintf(out, "%s; filename*=UTF-8''", is_picture ? "inline" : "attachment");
        write_url_escaped(out, name);
        fclose(out);
        MHD_add_response_header(call->response, "Content-Disposition", disposition);
    }
    return true;
}

void reply_problem(request *call) {
    cJSON *body = cJSON_CreateObject();
    cJSON_AddStringToObject(body, "title", MHD_get_reason_phrase_for(call->trouble.kind));
    cJSON_AddNumberToObject(body, "status", call->trouble.kind);
    cJSON_AddStringToObject(body, "detail", call->trouble.detail);
    if (reply_text(call, json_print(body), "application/problem+json") &&
        call->trouble.kind == PROBLEM_UNAUTHORIZED)
        MHD_add_response_header(call->response, "WWW-Authenticate", "Bearer");
    cJSON_Delete(body);
}

bool reply_list(request *call, list_fn *list, void (*complete)(queue *jobs, cJSON *item)) {
    const char *cursor = request_query(call, "cursor"), *limit_text = request_query(call, "limit");
    int64_t before = cursor && *cursor ? parse_id(cursor) : INT64_MAX;
    int64_t limit = limit_text ? parse_id(limit_text) : DEFAULT_PAGE;
    if (!before)
        return refuse(&call->trouble, PROBLEM_BAD_INPUT, "cursor must be a list's \"next\"");
    if (limit < 1 || limit > LARGEST_PAGE)
        return refuse(&call->trouble, PROBLEM_BAD_INPUT, "limit must be from 1 to %d",
                      LARGEST_PAGE);

    // One more than the page holds tells whether there is a next.
    cJSON *items =
        stored(list(call->service->data->db, (store_page){before, (int)limit + 1}), &call->trouble);
    if (!items)
        return false;
    bool has_more = cJSON_GetArraySize(items) > limit;
    cJSON_DeleteItemFromArray(items, (int)limit);
    for (cJSON *item = items->child; item && complete; item = item->next)
        complete(call->service->jobs, item);
    cJSON *page = cJSON_CreateObject();
    cJSON_AddItemToObject(page, "items", items);
    json_add_copy(page, "next",
                  has_more ? json_get(cJSON_GetArrayItem(items, (int)limit - 1), "id") : NULL);
    return reply_json(call, page);
}
