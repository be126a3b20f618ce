/* Understudy's support for stubs: records calls and scripts them. Each sync rewrites this file. */

/* Only a stub's own file defines its state. It says so just before it includes its header. */
#undef UTBOT_DEFINING
#ifdef UTBOT_STUB_FILE
#undef UTBOT_STUB_FILE
#define UTBOT_DEFINING
#endif

#ifndef UTBOT_H
#define UTBOT_H
#pragma GCC system_header

/* How many calls a stub remembers, and how many results may wait. */
#define UTBOT_CAPACITY 32

/* For tests. `f` is a stub's name. Calls count from 0. */
#define UTBOT_CALL(f, index) UTBOT_CALL_(f##_stub, #f, index)
#define UTBOT_LAST_CALL(f) UTBOT_CALL_(f##_stub, #f, f##_stub.calls - 1)
#define UTBOT_ORDER(f, index) (UTBOT_CALL_(f##_stub, #f, index).utbot_mark.order)
#define UTBOT_DROPPED(f) (f##_stub.calls > UTBOT_CAPACITY ? f##_stub.calls - UTBOT_CAPACITY : 0)
#define UTBOT_RETURNS(f, ...)                                                                \
    do {                                                                                     \
        UTBOT_GIVEN(f##_stub.results[0]) utbot_values[] = {__VA_ARGS__};                     \
        unsigned utbot_i;                                                                    \
        for (utbot_i = 0; utbot_i < UTBOT_LENGTH(utbot_values); utbot_i++) {                 \
            long utbot_slot = utbot_free_slot(&f##_stub.utbot_queue, #f);                    \
            UTBOT_PUT(f##_stub.results[utbot_slot], utbot_values[utbot_i]);                  \
            utbot_add(&f##_stub.utbot_queue.count);                                          \
        }                                                                                    \
    } while (0)
#define UTBOT_WRITES(f, parameter, pointer) UTBOT_WRITES_(f##_stub, parameter, pointer, 1)
#define UTBOT_WRITES_EACH(f, parameter, array)                                               \
    (UTBOT_UNTYPED(&(array)) == UTBOT_UNTYPED(array)                                         \
         ? UTBOT_WRITES_(f##_stub, parameter, array, UTBOT_LENGTH(array))                    \
         : utbot_fail(#f, #array " is a pointer, and UTBOT_WRITES_EACH needs an array."))
#define UTBOT_WRITES_BYTES(f, parameter, data, size) utbot_script(&f##_stub.out.parameter, data, size, 1)

/* The rest is for generated code. */
#define UTBOT_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define UTBOT_CALL_(stub, name, index) (stub.history[utbot_kept_slot(index, stub.calls, name)])
#define UTBOT_WRITES_(stub, parameter, values, count)                                        \
    ((void)sizeof(char[sizeof *stub.history[0].parameter == sizeof *(values) ? 1 : -1]),     \
     utbot_script(&stub.out.parameter, values, sizeof *(values), count))
#define UTBOT_HELPER static __inline__ __attribute__((__unused__))

#ifdef __cplusplus
extern "C" {
#endif

struct utbot_mark { long number, order; char busy; };
struct utbot_queue { long count, taken; };
struct utbot_output { const void *data; __SIZE_TYPE__ size; struct utbot_queue queue; };
struct utbot_member { struct utbot_member *next; void (*reset)(void); };
struct utbot_registry { long order; struct utbot_member *members; };
extern struct utbot_registry utbot_shared;
__attribute__((__weak__)) struct utbot_registry utbot_shared;
extern int utbot_flush(void *) __asm__(
#define UTBOT_TEXT_(text) #text
#define UTBOT_TEXT(text) UTBOT_TEXT_(text)
    UTBOT_TEXT(__USER_LABEL_PREFIX__) "fflush");

UTBOT_HELPER __attribute__((__noreturn__)) void utbot_fail(const char *name, const char *reason) {
#if __STDC_HOSTED__
    __builtin_printf("Understudy: %s: %s\n", name, reason);
    utbot_flush(0);
    __builtin_abort();
#else
    (void)name, (void)reason;
    __builtin_trap();
#endif
}

#if __GCC_ATOMIC_LONG_LOCK_FREE == 2
#define utbot_add(counter) __atomic_fetch_add(counter, 1, __ATOMIC_SEQ_CST)
#define utbot_load(counter) __atomic_load_n(counter, __ATOMIC_SEQ_CST)
#define utbot_advance(counter, old) __sync_bool_compare_and_swap(counter, old, (old) + 1)
#define utbot_lock(flag) while (__atomic_test_and_set(flag, __ATOMIC_ACQUIRE)) {}
#define utbot_unlock(flag) __atomic_clear(flag, __ATOMIC_RELEASE)
#else
#define utbot_add(counter) ((*(counter))++)
#define utbot_load(counter) (*(counter))
#define utbot_advance(counter, old) (++*(counter))
#define utbot_lock(flag)
#define utbot_unlock(flag)
#endif

/* Not memcpy, which may be a stub itself. With no source, it writes zeros. */
UTBOT_HELPER void utbot_copy(const volatile void *to, const volatile void *from, __SIZE_TYPE__ size) {
    while (size--) ((volatile char *)to)[size] = from ? ((const volatile char *)from)[size] : 0;
}

/* The index of the next waiting value, or -1. */
UTBOT_HELPER long utbot_take(struct utbot_queue *queue) {
    long index;
    while ((index = utbot_load(&queue->taken)) < utbot_load(&queue->count))
        if (utbot_advance(&queue->taken, index)) return index;
    return -1;
}

UTBOT_HELPER long utbot_free_slot(struct utbot_queue *queue, const char *name) {
    if (queue->count - utbot_load(&queue->taken) >= UTBOT_CAPACITY)
        utbot_fail(name, "too many results are waiting. Use a handler for a longer sequence.");
    return queue->count % UTBOT_CAPACITY;
}

UTBOT_HELPER long utbot_kept_slot(long index, long calls, const char *name) {
    if (index < 0 || index >= calls) utbot_fail(name, "that call was not made. Check the count first.");
    if (index < calls - UTBOT_CAPACITY) utbot_fail(name, "that call is no longer in the history.");
    return index % UTBOT_CAPACITY;
}

UTBOT_HELPER void utbot_script(struct utbot_output *out, const void *data, __SIZE_TYPE__ size, long count) {
    out->data = data, out->size = size, out->queue.count = count, out->queue.taken = 0;
}

UTBOT_HELPER void utbot_write(struct utbot_output *out, const volatile void *to) {
    long index = utbot_take(&out->queue);
    if (index < 0) index = out->queue.count - 1;
    if (to && index >= 0) utbot_copy(to, (const char *)out->data + index * out->size, out->size);
}

/* Forgets every call and script, and gives each _symbolic variable its initial value. */
UTBOT_HELPER void utbot_reset(void) {
    struct utbot_member *member;
    int pass;
    /* Twice, as destroying a scripted C++ result may call stubs. */
    for (pass = 0; pass < 2; pass++)
        for (member = utbot_shared.members; member; member = member->next) member->reset();
    utbot_shared.order = 0;
}

#ifdef __cplusplus
}
extern "C++" {
namespace utbot_support {
template <class T> struct Given { typedef T type; };
template <class T> struct Given<T &> : Given<T> {};
template <class T, class U> void put(T &to, U &from) { utbot_copy(&to, &from, sizeof to); }
}
}
#define UTBOT_GIVEN(slot) typename utbot_support::Given<__typeof__(slot)>::type
#define UTBOT_PUT(to, from) do { using utbot_support::put; put(to, from); } while (0)
#else
#define UTBOT_GIVEN(slot) __typeof__(slot)
#define UTBOT_PUT(to, from) utbot_copy(&(to), &(from), sizeof(to))
#endif

#define UTBOT_COUNTERS long calls; struct utbot_queue utbot_queue;
#define UTBOT_KEEP(field, value) utbot_copy(&utbot_call->field, UTBOT_UNTYPED(&value), sizeof utbot_call->field);
#define UTBOT_KEEP_ADDRESS(field, value) utbot_call->field = (__typeof__(utbot_call->field))(value);
#define UTBOT_UNTYPED(pointer) ((void *)(pointer))
#define UTBOT_OUT(field, pointer) utbot_write(&utbot_stub->out.field, pointer);
#define UTBOT_ZERO(variable) utbot_copy(&variable, 0, sizeof variable);
#define UTBOT_INITIAL(id, variable) static char utbot_initial_##id[sizeof variable];
#define UTBOT_SAVE(id, variable) utbot_copy(utbot_initial_##id, &variable, sizeof variable);
#define UTBOT_RESTORE(id, variable) utbot_copy(&variable, utbot_initial_##id, sizeof variable);
#define UTBOT_AS_IT_IS
#define UTBOT_NEXT(result) { long utbot_next = utbot_take(&utbot_stub->utbot_queue); \
    if (utbot_next >= 0) return utbot_stub->results[utbot_next % UTBOT_CAPACITY] result; }

#ifndef UTBOT_GENERATED_TEST
#define UTBOT_REGISTER(id, save, reset)                                                      \
    static void utbot_reset_##id(void) { reset }                                             \
    __attribute__((__constructor__)) static void utbot_register_##id(void) {                 \
        static struct utbot_member utbot_entry = {0, utbot_reset_##id};                      \
        save                                                                                 \
        utbot_entry.next = utbot_shared.members;                                             \
        utbot_shared.members = &utbot_entry;                                                 \
    }
#define UTBOT_SEQUENCE(weak, variable)

/* A declaration, so that a C89 body may go on with its own. A slow thread never overwrites a later call. */
#define UTBOT_STUB(f) int utbot_entered __attribute__((__unused__)) = __extension__({ UTBOT_ENTER_##f 0; })
#define UTBOT_RECORD(stub, keep)                                                             \
    __typeof__(stub) *utbot_stub = &stub;                                                    \
    long utbot_number = utbot_add(&utbot_stub->calls), utbot_order = utbot_add(&utbot_shared.order); \
    __typeof__(utbot_stub->history[0]) *utbot_call =                                         \
        &utbot_stub->history[(unsigned long)utbot_number % UTBOT_CAPACITY];                  \
    utbot_lock(&utbot_call->utbot_mark.busy)                                                 \
    if (utbot_call->utbot_mark.number <= utbot_number) {                                     \
        utbot_call->utbot_mark.number = utbot_number;                                        \
        utbot_call->utbot_mark.order = utbot_order;                                          \
        keep                                                                                 \
    }                                                                                        \
    utbot_unlock(&utbot_call->utbot_mark.busy);
#else
/* Generated tests need only sequences, in a form that the solver can set. */
#define UTBOT_REGISTER(id, save, reset)
#define UTBOT_SEQUENCE(weak, variable)                                                       \
    weak __typeof__(variable) variable##_sequence[UTBOT_GENERATED_TEST];                     \
    weak unsigned char variable##_sequence_length;
#define UTBOT_STUB(f) int utbot_entered __attribute__((__unused__)) = __extension__({ UTBOT_REPLAY_##f 0; })
#define UTBOT_REPLAY(variable)                                                               \
    static unsigned char utbot_taken;                                                        \
    if (utbot_taken < UTBOT_GENERATED_TEST && utbot_taken < variable##_sequence_length)      \
        return variable##_sequence[utbot_taken++];
#endif

#endif
