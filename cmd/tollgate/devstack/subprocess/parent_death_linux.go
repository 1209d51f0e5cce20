package subprocess

import "syscall"

// Go sets Pdeathsig after it changes credentials, which would otherwise clear it.
func signalOnParentDeath(attributes *syscall.SysProcAttr, signal syscall.Signal) {
	attributes.Pdeathsig = signal
}
