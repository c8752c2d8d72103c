// Connections that wait for news of jobs, without holding a thread: event streams and `?wait=`.
#pragma once

#include "queue/queue.h"

#include <microhttpd.h>

typedef struct event_hub event_hub;

event_hub *hub_create(void);
// Wakes every connection and lets none wait again, as libmicrohttpd needs before it stops.
void hub_close(event_hub *hub);
void hub_destroy(event_hub *hub);

// A listener for the queue, whose `user` is the hub.
void hub_publish(void *user, const job_event *event);

// A connection's place among those that wait.
typedef struct waiter {
    struct waiter *next;
    struct MHD_Connection *connection;
    int64_t job; // whose end it waits for; 0 for any event
    double deadline;
} waiter;

// Read this before looking at a job, and pass it to hub_wait(), so that no end is missed.
uint64_t hub_endings(event_hub *hub);

typedef enum wait_outcome { WAIT_SUSPENDED, WAIT_LOOK_AGAIN, WAIT_OVER } wait_outcome;
wait_outcome hub_wait(event_hub *hub, waiter *place, uint64_t endings);

// An endless response of server-sent events.
struct MHD_Response *hub_stream(event_hub *hub, struct MHD_Connection *connection);
