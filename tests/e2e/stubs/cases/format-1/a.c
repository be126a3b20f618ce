int plain(int a) { return a; }
int edited(int b) { return b; }
long shelved(int c) { return c; }
