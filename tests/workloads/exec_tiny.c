// Writes to address 0x1234 as its first instruction, so it takes almost no page faults.
// Build with -nostdlib -static. Takes no arguments.
void _start(void)
{
	*(volatile char *)0x1234 = 1;
}
