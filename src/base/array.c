#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool flp_array_grow_raw(void *pointer_to_elements, size_t *capacity, size_t wanted, size_t size)
{
    const size_t count = FLP_MAX(wanted, *capacity * 2);
    char *elements;
    memcpy(&elements, pointer_to_elements, sizeof elements);
    elements = reallocarray(elements, count, size);
    if (!elements)
        return false;
    memcpy(pointer_to_elements, &elements, sizeof elements);
    *capacity = count;
    return true;
}

bool flp_array_grow(void *pointer_to_elements, size_t *capacity, size_t wanted, size_t size)
{
    const size_t before = *capacity;
    if (!flp_array_grow_raw(pointer_to_elements, capacity, wanted, size))
        return false;
    char *elements;
    memcpy(&elements, pointer_to_elements, sizeof elements);
    memset(elements + before * size, 0, (*capacity - before) * size);
    return true;
}

void flp_sort(void *elements, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(elements, count, size, compare);
}
