//go:build !linux

package httpapi

import "net"

// Only Linux reports what the peer has acknowledged. Elsewhere a response counts as sent once the kernel has accepted it.

func countUnacknowledgedBytes(*net.TCPConn) (int, error) { return 0, nil }

func isReset(*net.TCPConn) bool { return false }
