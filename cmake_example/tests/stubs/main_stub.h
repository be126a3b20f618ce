/* clang-format off */
/* Understudy stub header, format 2. Each sync rewrites it: edit the .c file instead.
 * Source: main.c
 */
/* checksum=45141c2d */
#ifndef UTBOT_MAIN_STUB_H_3C5C81
#define UTBOT_MAIN_STUB_H_3C5C81

#include "utbot.h"

/* The stub leaves unused what the source used. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#ifdef __cplusplus
extern "C" {
#endif

#include "thermostat.h"

/* stub main 1 81098393 3d330cb7 bd38a9ca,611901b6 checksum=14d80f2f */
extern int main_symbolic;
#ifndef main_stub
#define main_stub utbot_state_main
struct utbot_calls_main {
    UTBOT_COUNTERS
    struct { struct utbot_mark utbot_mark; } history[UTBOT_CAPACITY];
    int (*handler)(void);
    int results[UTBOT_CAPACITY];
};
extern struct utbot_calls_main utbot_state_main;
#endif
#ifdef UTBOT_DEFINING
__extension__ struct utbot_calls_main utbot_state_main;
UTBOT_INITIAL(of_main, main_symbolic)
UTBOT_REGISTER(of_main, UTBOT_SAVE(of_main, main_symbolic), UTBOT_RESTORE(of_main, main_symbolic) UTBOT_ZERO(utbot_state_main))
UTBOT_SEQUENCE(__extension__, main_symbolic)
#define UTBOT_ENTER_main UTBOT_RECORD(utbot_state_main, ;) if (utbot_stub->handler) { return utbot_stub->handler(); } UTBOT_NEXT(UTBOT_AS_IT_IS)
#define UTBOT_REPLAY_main UTBOT_REPLAY(main_symbolic)
#endif

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
