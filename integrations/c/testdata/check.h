/* What the test programs share. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                                               \
	do {                                                                                                               \
		if (!(condition)) {                                                                                            \
			fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition);                                  \
			exit(1);                                                                                                   \
		}                                                                                                              \
	} while (0)

typedef struct test_case {
	const char *name;
	void (*run)(void);
} test_case;

#define CASE(name) {#name, name}

/* Runs the case of a name or, with NULL, lists them all. It returns the program's exit status. */
static inline int run_case(const test_case *cases, size_t count, const char *name) {
	for (size_t i = 0; i < count; i++) {
		if (name == NULL) {
			puts(cases[i].name);
		} else if (strcmp(name, cases[i].name) == 0) {
			cases[i].run();
			return 0;
		}
	}
	return name != NULL;
}

#endif
