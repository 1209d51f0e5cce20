//go:build !linux

package subprocess

import "syscall"

// This platform has no parent-death signal. An orphaned Postgres exits once a later start removes its data directory.
func signalOnParentDeath(*syscall.SysProcAttr, syscall.Signal) {}
