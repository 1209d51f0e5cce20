package httpapi

import (
	"cmp"
	"net"

	"golang.org/x/sys/unix"
)

// countUnacknowledgedBytes returns how many written bytes the peer's TCP has not acknowledged.
func countUnacknowledgedBytes(socket *net.TCPConn) (int, error) {
	return querySocket(socket, func(descriptor int) (int, error) { return unix.IoctlGetInt(descriptor, unix.SIOCOUTQ) })
}

// isReset reports whether the connection has been aborted, as opposed to closed in one direction.
func isReset(socket *net.TCPConn) bool {
	info, err := querySocket(socket, func(descriptor int) (*unix.TCPInfo, error) {
		return unix.GetsockoptTCPInfo(descriptor, unix.IPPROTO_TCP, unix.TCP_INFO)
	})
	return err != nil || info.State == unix.BPF_TCP_CLOSE
}

func querySocket[T any](socket *net.TCPConn, query func(descriptor int) (T, error)) (value T, _ error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return value, err
	}
	var queryErr error
	err = raw.Control(func(descriptor uintptr) { value, queryErr = query(int(descriptor)) })
	return value, cmp.Or(err, queryErr)
}
