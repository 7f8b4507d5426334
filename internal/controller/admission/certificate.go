package admission

import (
	"context"
	"crypto/tls"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const certificateInterval = time.Minute

// certificateFolder is where the kubelet mounts the Secret. It is empty until a certificate has been made.
type certificateFolder string

func (f certificateFolder) load() (*tls.Certificate, error) {
	certificateFile := filepath.Join(string(f), corev1.TLSCertKey)
	keyFile := filepath.Join(string(f), corev1.TLSPrivateKeyKey)
	pair, err := tls.LoadX509KeyPair(certificateFile, keyFile)
	if err != nil {
		return nil, err
	}
	return &pair, nil
}

// forHandshake reads the files each time, so that the server starts without them and a new pair counts at once. The API
// server keeps its connections, so handshakes are few.
func (f certificateFolder) forHandshake(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return f.load()
}

// measure publishes when the certificate ends, for without one the API server passes the webhook over in silence.
func (f certificateFolder) measure(context.Context) error {
	expiry := certificateExpiry.WithLabelValues()
	pair, err := f.load()
	if err != nil {
		expiry.Set(0)
		return err
	}
	expiry.Set(float64(pair.Leaf.NotAfter.Unix()))
	return nil
}
