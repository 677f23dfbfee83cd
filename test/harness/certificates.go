package harness

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"
)

// Certificate is a certificate and its key. An authority's can issue others.
type Certificate struct {
	// PEM is the certificate, and KeyPEM its key in unencrypted PKCS#8.
	PEM, KeyPEM string

	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

// NewAuthority returns a certificate authority that nothing trusts yet.
func NewAuthority(name string) *Certificate {
	return sign(nil, &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().AddDate(0, 0, 7),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
}

// Issue returns a certificate for CN=name,O=sluice. It suits a client, and a server at 127.0.0.1 under no other name.
func (c *Certificate) Issue(name string) *Certificate { return c.IssueUntil(name, c.cert.NotAfter) }

// IssueUntil is [Certificate.Issue] with an end, which may be up to a week ago.
func (c *Certificate) IssueUntil(name string, end time.Time) *Certificate {
	return sign(c, &x509.Certificate{
		Subject: pkix.Name{CommonName: name, Organization: []string{"sluice"}}, NotAfter: end,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, KeyUsage: x509.KeyUsageDigitalSignature,
	})
}

// ServerConfig returns the TLS settings of a server with this certificate.
func (c *Certificate) ServerConfig() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{c.cert.Raw}, PrivateKey: c.key}}}
}

func sign(issuer *Certificate, template *x509.Certificate) *Certificate {
	template.NotBefore = time.Now().AddDate(0, 0, -7)
	c := &Certificate{cert: template, key: sure(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	if issuer == nil {
		issuer = c
	}
	der := sure(x509.CreateCertificate(rand.Reader, template, issuer.cert, c.key.Public(), issuer.key))
	c.cert = sure(x509.ParseCertificate(der))
	c.PEM = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	c.KeyPEM = string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: sure(x509.MarshalPKCS8PrivateKey(c.key))}))
	return c
}

// sure is for calls that fail only on a mistake in this package.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var keytool = program{"keytool", java.title, java.debian, java.homebrew}

// Keytool runs Java's keytool in dir.
func Keytool(t testing.TB, dir string, args ...string) {
	t.Helper()
	err := keytool.find()
	for _, option := range quickJVM {
		args = append(args, "-J"+option)
	}
	if err == nil {
		_, err = output(context.Background(), dir, keytool.name, append(args, "-noprompt")...)
	}
	if err != nil {
		t.Fatal(err)
	}
}
