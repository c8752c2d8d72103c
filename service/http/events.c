#include "http/events.h"

#include "base/waiting.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HISTORY = 4096, EVENT_BYTES = 128 };

// A suspended connection never times out: only writing to it shows that its client has gone.
static const double heartbeat_seconds = 10;

struct event_hub {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t timer;
    double next_alarm;
    bool closed;
    waiter *waiters;
    uint64_t published, endings;
    char events[HISTORY][EVENT_BYTES]; // a ring
};

typedef struct stream {
    event_hub *hub;
    waiter place;
    uint64_t next_event;
} stream;

// Resumes those whose time is up at `now`, and those that `event`, if any, concerns.
static void resume_waiters(event_hub *hub, double now, const job_event *event, bool has_ended) {
    for (waiter **link = &hub->waiters; *link;) {
        waiter *place = *link;
        bool concerned = event && (!place->job || (has_ended && place->job == event->job));
        if (concerned || place->deadline <= now) {
            *link = place->next;
            MHD_resume_connection(place->connection);
        } else {
            link = &place->next;
        }
    }
}

static void suspend(event_hub *hub, waiter *place) {
    place->next = hub->waiters;
    hub->waiters = place;
    MHD_suspend_connection(place->connection);
    if (place->deadline < hub->next_alarm)
        pthread_cond_signal(&hub->changed);
}

static void *keep_time(void *argument) {
    event_hub *hub = argument;
    pthread_mutex_lock(&hub->lock);
    while (!hub->closed) {
        resume_waiters(hub, mmk_seconds(), NULL, false);
        hub->next_alarm = mmk_seconds() + heartbeat_seconds;
        for (const waiter *place = hub->waiters; place; place = place->next)
            hub->next_alarm = fmin(hub->next_alarm, place->deadline);
        wait_until(&hub->changed, &hub->lock, hub->next_alarm);
    }
    pthread_mutex_unlock(&hub->lock);
    return NULL;
}

event_hub *hub_create(void) {
    event_hub *hub = calloc(1, sizeof *hub);
    if (!hub)
        return NULL;
    pthread_mutex_init(&hub->lock, NULL);
    pthread_cond_init(&hub->changed, NULL);
    if (pthread_create(&hub->timer, NULL, keep_time, hub) == 0)
        return hub;
    free(hub);
    return NULL;
}

void hub_close(event_hub *hub) {
    pthread_mutex_lock(&hub->lock);
    hub->closed = true;
    resume_waiters(hub, INFINITY, NULL, false);
    pthread_cond_signal(&hub->changed);
    pthread_mutex_unlock(&hub->lock);
}

void hub_destroy(event_hub *hub) {
    if (!hub)
        return;
    hub_close(hub);
    pthread_join(hub->timer, NULL);
    free(hub);
}

void hub_publish(void *user, const job_event *event) {
    event_hub *hub = user;
    bool has_ended = !same_text(event->state, "queued") && !same_text(event->state, "running");
    phrase phase = event->phase ? phrase_of("\"%s\"", event->phase) : phrase_of("null");
    pthread_mutex_lock(&hub->lock);
    snprintf(hub->events[hub->published++ % HISTORY], EVENT_BYTES,
             "data: {\"%s\":\"%" PRId64
             "\",\"state\":\"%.9s\",\"phase\":%.16s,\"progress\":%.3f}\n\n",
             event->job < 0 ? "sweep" : "id", imaxabs(event->job), event->state, phase.text,
             event->progress);
    hub->endings += has_ended;
    resume_waiters(hub, -INFINITY, event, has_ended);
    pthread_mutex_unlock(&hub->lock);
}

uint64_t hub_endings(event_hub *hub) {
    pthread_mutex_lock(&hub->lock);
    uint64_t endings = hub->endings;
    pthread_mutex_unlock(&hub->lock);
    return endings;
}

wait_outcome hub_wait(event_hub *hub, waiter *place, uint64_t endings) {
    pthread_mutex_lock(&hub->lock);
    wait_outcome outcome = hub->closed || mmk_seconds() >= place->deadline ? WAIT_OVER
                           : hub->endings != endings                       ? WAIT_LOOK_AGAIN
                                                                           : WAIT_SUSPENDED;
    if (outcome == WAIT_SUSPENDED)
        suspend(hub, place);
    pthread_mutex_unlock(&hub->lock);
    return outcome;
}

// The lock is held.
static ssize_t fill_stream(stream *client, char *buffer, size_t room) {
    event_hub *hub = client->hub;
    // A client that has fallen too far behind reconnects, and then asks for what it shows.
    if (hub->closed || hub->published - client->next_event > HISTORY)
        return MHD_CONTENT_READER_END_OF_STREAM;
    char *end = buffer;
    while (client->next_event < hub->published && (size_t)(end - buffer) + EVENT_BYTES <= room)
        end = stpcpy(end, hub->events[client->next_event++ % HISTORY]);
    if (end == buffer && mmk_seconds() >= client->place.deadline && room >= EVENT_BYTES)
        end = stpcpy(end, ": alive\n\n");
    if (end == buffer)
        suspend(hub, &client->place);
    else
        client->place.deadline = mmk_seconds() + heartbeat_seconds;
    return end - buffer;
}

static ssize_t read_stream(void *argument, uint64_t position, char *buffer, size_t room) {
    (void)position;
    stream *client = argument;
    pthread_mutex_lock(&client->hub->lock);
    ssize_t length = fill_stream(client, buffer, room);
    pthread_mutex_unlock(&client->hub->lock);
    return length;
}

struct MHD_Response *hub_stream(event_hub *hub, struct MHD_Connection *connection) {
    stream *client = malloc(sizeof *client);
    if (!client)
        return NULL;
    pthread_mutex_lock(&hub->lock);
    *client = (stream){hub, {.connection = connection}, hub->published};
    pthread_mutex_unlock(&hub->lock);
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 4096, read_stream, client, free);
}
