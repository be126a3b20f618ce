#include <unistd.h>

int wipe_through_sibling(void) { return unlink(CANARY); }
