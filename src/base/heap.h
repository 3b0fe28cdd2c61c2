/* Indices by a key, with the smallest key on top. */
#ifndef FLP_BASE_HEAP_H
#define FLP_BASE_HEAP_H

#include "base/array.h"

struct flp_heap_entry {
    int64_t key;
    uint32_t index;
};

/* A zeroed one is empty; free(heap.at) releases it. The top is at[0]. */
struct flp_heap {
    struct flp_heap_entry *at;
    size_t count, capacity;
};

/* Fails only for want of memory. */
static inline bool flp_heap_push(struct flp_heap *heap, int64_t key, uint32_t index)
{
    if (!flp_array_reserve(heap, heap->count + 1))
        return false;
    size_t at = heap->count++;
    for (; at > 0 && heap->at[(at - 1) / 2].key > key; at = (at - 1) / 2)
        heap->at[at] = heap->at[(at - 1) / 2];
    heap->at[at] = (struct flp_heap_entry){ key, index };
    return true;
}

/* It must not be empty. */
static inline struct flp_heap_entry flp_heap_pop(struct flp_heap *heap)
{
    const size_t count = --heap->count;
    const struct flp_heap_entry top = heap->at[0], last = heap->at[count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap->at[child + 1].key < heap->at[child].key;
        if (heap->at[child].key >= last.key)
            break;
        heap->at[at] = heap->at[child];
    }
    heap->at[at] = last;
    return top;
}

#endif
