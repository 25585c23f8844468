package server_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/milou-robot/milou/internal/api/httpclient"
	"github.com/milou-robot/milou/internal/api/server"
)

// issue writes a new self-signed certificate and its key.
func issue(files server.KeyPair) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		DNSNames: []string{"robot.example"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotAfter: time.Now().Add(time.Hour),
	}
	signed := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	for path, block := range map[string]*pem.Block{
		files.Key:         {Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))},
		files.Certificate: {Type: "CERTIFICATE", Bytes: signed},
	} {
		must(0, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	}
}

func TestARenewedCertificateIsTakenUpAndABrokenOneIsNot(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	files := server.KeyPair{Certificate: filepath.Join(folder, "c.pem"), Key: filepath.Join(folder, "k.pem")}
	issue(files)
	core, logged := observer.New(zap.WarnLevel)
	s := start(t, server.Options{Token: shared, TLS: files, Log: zap.New(core)})
	trusting := httpclient.Options{URL: s.URL, Token: shared, CA: files.Certificate}
	s.client = must(httpclient.New(trusting))

	must(0, os.WriteFile(files.Key, []byte("half written"), 0o600))
	eventually(t, func() bool { return logged.FilterMessageSnippet("k.pem").Len() == 1 })
	s.expect("200 administrator", "api/x", "", "Host", "robot.example")
	s.expect("403", "api/x", "", "Host", "other.example")
	s.client = must(httpclient.New(httpclient.Options{URL: s.URL, CA: files.Certificate}))
	cookie := s.open("?token=a+secret%3B+of+some+length", "").Header.Get("Set-Cookie")
	if !strings.Contains(cookie, "Secure") {
		t.Error(cookie)
	}

	issue(files)
	renewed := must(httpclient.New(trusting))
	eventually(t, func() bool {
		response, err := renewed.Get(s.URL)
		return err == nil && response.Body.Close() == nil
	})
}
