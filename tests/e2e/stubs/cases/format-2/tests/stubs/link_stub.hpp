/* Understudy stub header, format 2. Each sync rewrites it: edit the .cpp file instead.
 * Source: link.cpp
 */
#ifndef UTBOT_LINK_STUB_HPP_C8ECF0
#define UTBOT_LINK_STUB_HPP_C8ECF0

#include "utbot.hpp"

/* The stub leaves unused what the source used. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace net {
struct Link { int send(int byte); };
}

/* stub net_Link_send 1 adb179f7 f3f3814a 468adeed,40fe0032 */
extern int net_Link_send_symbolic __asm__("utbot_symbolic_net_Link_send_71e777ae");
struct utbot_calls_net_Link_send {
    UTBOT_COUNTERS
    struct { struct utbot_mark utbot_mark; net::Link *self; int byte; } history[UTBOT_CAPACITY];
    int results[UTBOT_CAPACITY];
    int (*handler)(net::Link *, int);
};
extern utbot_support::State<utbot_calls_net_Link_send> utbot_state_net_Link_send_71e777ae;
#define net_Link_send_stub utbot_state_net_Link_send_71e777ae.value
#ifdef UTBOT_DEFINING
utbot_support::State<utbot_calls_net_Link_send> utbot_state_net_Link_send_71e777ae;
UTBOT_IF_ONLY_STATE(int net_Link_send_symbolic;)
UTBOT_INITIAL(of_net_Link_send, net_Link_send_symbolic)
UTBOT_REGISTER(of_net_Link_send, UTBOT_SAVE(of_net_Link_send, net_Link_send_symbolic), UTBOT_RESTORE(of_net_Link_send, net_Link_send_symbolic) UTBOT_ZERO(utbot_state_net_Link_send_71e777ae))
#define UTBOT_ENTER_net_Link_send UTBOT_RECORD(utbot_state_net_Link_send_71e777ae.value, UTBOT_KEEP_ADDRESS(self, this) UTBOT_KEEP(byte, byte)) if (utbot_stub->handler) { return utbot_stub->handler(this, static_cast<decltype(byte) &&>(byte)); } UTBOT_NEXT(UTBOT_AS_IT_IS)
#endif

#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
