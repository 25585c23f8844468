package server

import (
	"crypto/tls"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// KeyPair holds the paths of a certificate, with its chain, and of its private key. Both are in PEM.
type KeyPair struct{ Certificate, Key string }

// Check returns an error unless the files can be served.
func (p KeyPair) Check() error {
	_, err := newCertificate(p)
	return err
}

// certificate is the latest sound contents of a KeyPair.
type certificate struct {
	files    KeyPair
	contents [2]string
	current  atomic.Pointer[tls.Certificate]
}

func newCertificate(files KeyPair) (*certificate, error) {
	c := &certificate{files: files}
	return c, c.load()
}

// load reads the files. After an error, the certificate that was in use stays in use.
func (c *certificate) load() error {
	var contents [2]string
	for i, path := range []string{c.files.Certificate, c.files.Key} {
		read, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w; check the path, and that Milou's user may read it",
				path, yamlfile.Cause(err))
		}
		contents[i] = strings.TrimPrefix(string(read), "\ufeff")
	}
	if c.current.Load() != nil && contents == c.contents {
		return nil
	}

	pair, err := tls.X509KeyPair([]byte(contents[0]), []byte(contents[1]))
	if err != nil {
		return fmt.Errorf("%s and %s are not a certificate and its key (%w); give both in PEM, and the key with"+
			" no passphrase", c.files.Certificate, c.files.Key, err)
	}
	c.contents = contents
	c.current.Store(&pair)
	return nil
}

// refresh is like load, but also returns an error while the certificate has expired.
func (c *certificate) refresh() error {
	err := c.load()
	if end := c.current.Load().Leaf.NotAfter; err == nil && time.Now().After(end) {
		return fmt.Errorf("%s expired on %s; renew it", c.files.Certificate, end.Format(time.DateOnly))
	}
	return err
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return c.current.Load(), nil
}

func (c *certificate) covers(host string) bool {
	return c.current.Load().Leaf.VerifyHostname(host) == nil
}

// name returns a host that the certificate covers. It is empty if there are only wildcards.
func (c *certificate) name() string {
	leaf := c.current.Load().Leaf
	if i := slices.IndexFunc(leaf.DNSNames, func(n string) bool { return !strings.Contains(n, "*") }); i >= 0 {
		return leaf.DNSNames[i]
	}
	if len(leaf.IPAddresses) > 0 {
		return leaf.IPAddresses[0].String()
	}
	return ""
}
