package daemon

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
)

// listenTLS is TLS toward channels. With ClientCA, each must show a certificate.
type listenTLS struct {
	Cert     string `yaml:"cert"`
	Key      string `yaml:"key"`
	ClientCA string `yaml:"client_ca"`
}

// targetTLS is TLS toward a target. Without CA, the system's authorities are trusted.
type targetTLS struct {
	CA         string `yaml:"ca"`
	Cert       string `yaml:"cert"`
	Key        string `yaml:"key"`
	ServerName string `yaml:"server_name"`
}

func (t *listenTLS) config(dir beside) (config *tls.Config, err error) {
	if t == nil {
		return nil, nil
	}
	config = &tls.Config{}
	if config.Certificates, err = dir.identity(t.Cert, t.Key); err == nil && t.ClientCA != "" {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs, err = dir.authorities(t.ClientCA)
	}
	return config, err
}

func (t *targetTLS) config(host string, dir beside) (config *tls.Config, err error) {
	config = &tls.Config{ServerName: cmp.Or(t.ServerName, host)}
	if t.Cert != "" || t.Key != "" {
		config.Certificates, err = dir.identity(t.Cert, t.Key)
	}
	if err == nil && t.CA != "" {
		config.RootCAs, err = dir.authorities(t.CA)
	}
	return config, err
}

func (dir beside) identity(cert, key string) ([]tls.Certificate, error) {
	if cert == "" || key == "" {
		return nil, errors.New("give both cert and key")
	}
	pair, err := tls.LoadX509KeyPair(dir.path(cert), dir.path(key))
	return []tls.Certificate{pair}, err
}

func (dir beside) authorities(name string) (*x509.CertPool, error) {
	pem, err := os.ReadFile(dir.path(name))
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", name)
	}
	return pool, nil
}
