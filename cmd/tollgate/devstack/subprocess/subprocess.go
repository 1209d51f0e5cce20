// Package subprocess starts child processes that exit with their parent.
package subprocess

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
)

// Start starts command, which on Linux receives signal when this process exits. exited is closed once command, and every
// child that shares its output, has exited. command.ProcessState is then set.
func Start(command *exec.Cmd, signal syscall.Signal) (exited <-chan struct{}, _ error) {
	command.SysProcAttr = cmp.Or(command.SysProcAttr, &syscall.SysProcAttr{})
	signalOnParentDeath(command.SysProcAttr, signal)
	started, done := make(chan error), make(chan struct{})
	go func() {
		// The signal is sent when the starting thread exits, so that thread stays locked until the child has exited.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(done)
		err := command.Start()
		if started <- err; err == nil {
			_ = command.Wait()
		}
	}()
	return done, <-started
}

// The kernel may assign an ephemeral port to any connection before a server listens on it, or while it restarts.
const minPort, firstEphemeralPort = 12000, 32768

// FreePort returns an unused loopback port, for a server that cannot report the port that it chose.
func FreePort() (port int, err error) {
	for range 20 {
		port = minPort + rand.IntN(firstEphemeralPort-minPort)
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}
