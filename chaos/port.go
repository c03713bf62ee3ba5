package chaos

import (
	"errors"
	"fmt"
	"net"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// socketPort is a Port on loopback. The link listens here rather than through Proxy.Start, which
// can refuse only by dropping the bytes that it holds, and cannot make a connect hang at all.
type socketPort struct {
	addr *net.TCPAddr

	mu       sync.Mutex
	opened   *sync.Cond
	closed   bool
	holder   int // bound but never listening, so that no parallel world is given the port
	listener *net.TCPListener
	jammed   int // listening with a full queue, while connects hang
	fillers  []net.Conn
}

const noSocket = -1

func newSocketPort() (*socketPort, error) {
	holder, port, err := bind(0)
	if err != nil {
		return nil, err
	}
	p := &socketPort{addr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}, holder: holder, jammed: noSocket}
	p.opened = sync.NewCond(&p.mu)
	if runtime.GOOS != "linux" {
		// BSD kernels let no listener share a held port, and drop connects to it rather than refuse.
		release(&p.holder)
	}
	if err := p.Open(); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *socketPort) Addr() net.Addr { return p.addr }

func (p *socketPort) Accept() (net.Conn, error) {
	for {
		listener := p.awaitListener()
		if listener == nil {
			return nil, net.ErrClosed
		}
		conn, err := listener.Accept()
		if err == nil || p.awaitListener() == listener {
			return conn, err
		}
	}
}

func (p *socketPort) awaitListener() *net.TCPListener {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.listener == nil && !p.closed {
		p.opened.Wait()
	}
	return p.listener
}

func (p *socketPort) Open() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listener != nil || p.closed {
		return nil
	}
	p.shut()
	var err error
	p.listener, err = net.ListenTCP("tcp4", p.addr)
	p.opened.Broadcast()
	return err
}

func (p *socketPort) Refuse() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shut()
	conn, err := net.Dial("tcp4", p.addr.String())
	if errors.Is(err, syscall.ECONNREFUSED) {
		return nil
	}
	if err == nil {
		conn.Close()
		err = errors.New("it was accepted")
	}
	return fmt.Errorf("a test connect to %s was not refused: %w", p.addr, err)
}

// Blackhole fills the accept queue of a listener that never accepts. The kernel then drops SYNs.
func (p *socketPort) Blackhole() error {
	const (
		largestQueue = 256 // Linux queues one connection; macOS takes a backlog of 0 for its default
		hang         = 50 * time.Millisecond
	)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shut()
	var err error
	if p.jammed, _, err = bind(p.addr.Port); err != nil {
		return err
	}
	if err := syscall.Listen(p.jammed, 0); err != nil {
		return err
	}
	for range largestQueue {
		// The first connect gets longer: a busy machine could time it out before it had begun.
		patience := hang
		if len(p.fillers) == 0 {
			patience *= 20
		}
		conn, err := net.DialTimeout("tcp4", p.addr.String(), patience)
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
			return nil
		} else if err != nil {
			return err
		}
		p.fillers = append(p.fillers, conn)
	}
	return fmt.Errorf("connects to %s still succeed with %d waiting", p.addr, largestQueue)
}

func (p *socketPort) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.shut()
	release(&p.holder)
	p.opened.Broadcast()
	return nil
}

func (p *socketPort) shut() {
	if p.listener != nil {
		if raw, err := p.listener.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { unlisten(int(fd)) })
		}
		_ = p.listener.Close()
		p.listener = nil
	}
	release(&p.jammed)
	for _, conn := range p.fillers {
		conn.Close()
	}
	p.fillers = nil
}

// unlisten stops a socket at once. Close alone would leave it listening while a target that is
// being started, between its fork and its exec, still has a copy.
func unlisten(fd int) { _ = syscall.Shutdown(fd, syscall.SHUT_RDWR) }

func release(fd *int) {
	if *fd != noSocket {
		unlisten(*fd)
		_ = syscall.Close(*fd)
		*fd = noSocket
	}
}

// bind makes a loopback socket on a port, or on a free one for 0.
func bind(port int) (fd, bound int, err error) {
	syscall.ForkLock.RLock()
	fd, err = syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return noSocket, 0, fmt.Errorf("make a socket: %w", err)
	}
	err = errors.Join(
		syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1),
		syscall.Bind(fd, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}))
	name, nameErr := syscall.Getsockname(fd)
	if err = errors.Join(err, nameErr); err != nil {
		release(&fd)
		return noSocket, 0, fmt.Errorf("bind a loopback port: %w", err)
	}
	return fd, name.(*syscall.SockaddrInet4).Port, nil
}
