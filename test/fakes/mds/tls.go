package mds

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"time"
)

// startTLS serves HTTPS, and with ClientCertificate only to the holder of s.ClientKey.
func (s *Server) startTLS() error {
	if s.options.ClientCertificate {
		public, private, err := ed25519.GenerateKey(nil)
		if err != nil {
			return err
		}
		template := &x509.Certificate{NotAfter: time.Now().Add(24 * time.Hour), DNSNames: []string{"sluice"}}
		cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
		if err != nil {
			return err
		}
		key, err := x509.MarshalPKCS8PrivateKey(private)
		if err != nil {
			return err
		}
		s.ClientCert, s.ClientKey = asPEM("CERTIFICATE", cert), asPEM("PRIVATE KEY", key)
		s.server.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
		s.server.TLS.ClientCAs.AppendCertsFromPEM([]byte(s.ClientCert))
	}
	s.server.StartTLS()
	s.CACert = asPEM("CERTIFICATE", s.server.Certificate().Raw)
	return nil
}

func asPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}
