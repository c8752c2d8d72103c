// kd-trees.
#pragma once

#include "ray/tracer.h"

enum { MMK_KD_LEAF = 3 };

typedef struct mmk_kd_node {
    double split; // relative to the scene's centre
    union {
        struct mmk_kd_node *children; // below the plane, then above
        uint32_t *primitives;
    };
    uint32_t count; // of primitives
    int axis;       // or MMK_KD_LEAF
} mmk_kd_node;

// Where one worker's nodes and lists come from.
typedef struct mmk_kd_store {
    _Alignas(64) mmk_arena arena;
    char *next;
    size_t left, bytes;
} mmk_kd_store;

typedef struct mmk_kd_tree {
    mmk_kd_node root;
    int store_count;
    mmk_kd_store stores[];
} mmk_kd_tree;

bool mmk_kd_build(mmk_tracer *tracer, const mmk_tracer_options *wanted);
