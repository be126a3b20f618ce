/* Inline assembly would get past the stubs, so these instructions end the case instead. */
#if defined(__x86_64__) && !defined(__clang__)
__asm__(".macro utbot_refused\n and $-16, %rsp\n call utbot_refuse\n .endm\n"
        ".macro syscall\n utbot_refused\n .endm\n"
        ".macro sysenter\n utbot_refused\n .endm\n"
        ".macro int number\n utbot_refused\n .endm\n");
#endif
