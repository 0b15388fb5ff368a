/* Lets the Go runtime live in a process that knows nothing about it.
 *
 * The runtime starts its threads as the library is loaded. That meets three habits of C programs:
 *
 * - fork copies the runtime's locks but not its threads, so a call in the child would wait for ever.
 * - A program that takes its signals with sigwait or signalfd blocks them at the start of main, which is too late for
 *   threads that already run. Those would be handed SIGTERM, and the process would die of it.
 * - A handler that was installed without SA_ONSTACK runs on the stack that it interrupts. Go's stacks are far too small
 *   for that.
 */
#include "bridge.h"

#ifdef _WIN32

int prepare_process(void) { return 1; }

#else

#include <signal.h>
#include <unistd.h>

static pid_t loading_process;
static sigset_t mask_of_loading_thread;

/* The priority puts this before the runtime's own constructor. Go's threads keep the mask that it finds, except for the
 * few signals that they need. */
__attribute__((constructor(101))) static void before_go_starts(void) {
	loading_process = getpid();
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &mask_of_loading_thread);
}

/* This comes after the runtime's constructor, since Go's object file is the first that is linked. */
__attribute__((constructor)) static void after_go_starts(void) {
	pthread_sigmask(SIG_SETMASK, &mask_of_loading_thread, NULL);
}

/* The runtime does this once, to the handlers that it finds. Most are installed later. The flag means nothing to a
 * thread that has no signal stack. */
static void move_handlers_to_signal_stacks(void) {
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		if (sigaction(number, NULL, &action) != 0) {
			continue; /* one of the C library's own */
		}
		int has_handler = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
		if (has_handler && !(action.sa_flags & SA_ONSTACK)) {
			action.sa_flags |= SA_ONSTACK;
			sigaction(number, &action, NULL);
		}
	}
}

int prepare_process(void) {
	if (getpid() != loading_process) {
		return 0;
	}
	move_handlers_to_signal_stacks();
	return 1;
}

#endif
