# SPDX-License-Identifier: GPL-2.0-only
# One function of "sample" for each kind of frame. Each is 32 bytes long, and its call returns to
# byte 24.
	.intel_syntax noprefix

	.macro begin name
	.balign 32
	.type \name, @function
	.size \name, 32
\name:
	.endm

	.macro call_from name, callee=find_user
	.org \name + 19, 0x90
	call \callee
	.endm

	.globl find_user, _start
	begin find_user
	.cfi_startproc
	xor eax, eax
	ret
	.cfi_endproc

	begin saves_rbp
	.cfi_startproc
	push rbp
	.cfi_def_cfa_offset 16
	.cfi_offset rbp, -16
	sub rsp, 16
	.cfi_def_cfa_offset 32
	call_from saves_rbp
	add rsp, 16
	pop rbp
	ret
	.cfi_endproc

	begin based_on_rbp
	.cfi_startproc
	push rbp
	.cfi_offset rbp, -16
	mov rbp, rsp
	.cfi_def_cfa rbp, 16
	sub rsp, rdi
	call_from based_on_rbp
	leave
	ret
	.cfi_endproc

	begin chained_only
	push rbp
	mov rbp, rsp
	sub rsp, rdi
	call_from chained_only
	leave
	ret

	begin no_table
	sub rsp, 24
	call_from no_table
	add rsp, 24
	ret

	begin trampoline
	mov rax, 15
	syscall

	begin _start
	.cfi_startproc
	.cfi_undefined rip
	call_from _start, no_table
	hlt
	.cfi_endproc

	.section .note.GNU-stack
