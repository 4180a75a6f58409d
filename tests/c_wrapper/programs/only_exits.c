/* Linked with the whole library, whose functions an emulator then calls. */
int main(void) {
    return 0;
}
