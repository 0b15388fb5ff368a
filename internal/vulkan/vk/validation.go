package vk

// #include <stdint.h>
import "C"

import "runtime/cgo"

//export tfValidationMessage
func tfValidationMessage(receiver C.uintptr_t, message *C.char) {
	if receive, ok := cgo.Handle(receiver).Value().(func(string)); ok {
		receive(C.GoString(message))
	}
}
