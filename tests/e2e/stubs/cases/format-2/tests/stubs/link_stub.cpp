// 1798901662671873988
// Please, do not change the line above

#ifdef KLEE_MODE
extern void klee_make_symbolic(void *addr, unsigned long long nbytes, const char *name);
#endif
#define UTBOT_STUB_FILE
#include "link_stub.hpp"

int net_Link_send_symbolic;
int net::Link::send(int byte) {
    UTBOT_STUB(net_Link_send);
    return -byte;
}
