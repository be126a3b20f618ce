/* Understudy stub header, format 1. Each sync rewrites it: edit the .c file instead.
 * Source: a.c
 */
#ifndef UTBOT_A_STUB_H_A68B6A
#define UTBOT_A_STUB_H_A68B6A

/* The stub leaves unused what the source used. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#ifdef __cplusplus
extern "C" {
#endif

/* stub plain 1 fa2306be 563e9545 c077ce41,b053a033 */
extern int plain_symbolic;
int plain(int a);

/* stub edited 1 96972b0c 865b8247 daa772aa,5041657e */
extern int edited_symbolic;
int edited(int b);

/* stub shelved 1 0ca4849c 998e2151 6b5c1386,1d9d3e79 */
extern long shelved_symbolic;
long shelved(int c);

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
