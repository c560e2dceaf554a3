/* A growable array in an arena. A zeroed one is empty. Growing moves the
 * elements, so keep indices and not pointers across a push.
 */
#pragma once

#include "util/arena.h"

#define VEC(type)                                                              \
   struct {                                                                    \
      type *data;                                                              \
      uint32_t count, capacity;                                                \
   }

/* Makes room for `extra` more elements. */
#define vec_reserve(a, v, extra)                                               \
   (likely((v)->count + (extra) <= (v)->capacity)                              \
       ? (void)0                                                               \
       : (void)((v)->data = arena_grow(                                        \
                   a, (v)->data, sizeof(__typeof__(*(v)->data)), (v)->count,   \
                   &(v)->capacity, (v)->count + (extra))))

/* Appends an uninitialised element and returns its address. */
#define vec_append(a, v) (vec_reserve(a, v, 1), &(v)->data[(v)->count++])

#define vec_push(a, v, ...)                                                    \
   do {                                                                        \
      __typeof__(*(v)->data) pushed_ = __VA_ARGS__;                            \
      *vec_append(a, v) = pushed_;                                             \
   } while (0)

#define vec_top(v) (assert((v)->count), &(v)->data[(v)->count - 1])
#define vec_pop(v) ((v)->data[--(v)->count])

#define vec_foreach(v, element)                                                \
   for (__typeof__(*(v)->data) *element = (v)->data;                           \
        (v)->count && element < (v)->data + (v)->count; element++)
