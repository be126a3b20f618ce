#include <stdint.h>

struct frame { uint32_t magic; struct { int16_t x, y; } at; unsigned urgent : 1; int level : 5; };
uint32_t read_register(void) { return *(volatile uint32_t *)0x40021000; }
struct frame read_frame(void) { return *(struct frame *)0x40022000; }
