package sdk

import (
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"math/big"
	"net"
	"slices"
	texttemplate "text/template"
)

// certificate has the fields of Sprig's.
type certificate struct{ Cert, Key string }

// certificates returns the functions that make keys. Each gives a real, self-signed
// certificate, with an Ed25519 key: that takes no time to make, and signs alike each time.
func (f *functions) certificates() texttemplate.FuncMap {
	authority := func(name string, days int) (certificate, error) { return f.certificate(name, nil, nil, days) }
	signed := func(name string, ips, hosts []any, days int, _ any) (certificate, error) {
		return f.certificate(name, ips, hosts, days)
	}
	return texttemplate.FuncMap{
		"genCA": authority,
		"genCAWithKey": func(name string, days int, _ string) (certificate,
			error) {
			return authority(name, days)
		},
		"genSelfSignedCert":        f.certificate,
		"genSelfSignedCertWithKey": signed,
		"genSignedCert":            signed,
		"genSignedCertWithKey": func(name string, ips, hosts []any, days int, _ any, _ string) (certificate, error) {
			return f.certificate(name, ips, hosts, days)
		},
		"genPrivateKey": func(algorithm string) (string, error) {
			if !slices.Contains([]string{"", "rsa", "dsa", "ecdsa", "ed25519"}, algorithm) {
				return "Unknown type " + algorithm, nil
			}
			_, text, err := f.key()
			return text, err
		},
	}
}

func (f *functions) key() (key ed25519.PrivateKey, asPEM string, err error) {
	key = ed25519.NewKeyFromSeed(f.bytes("key", ed25519.SeedSize))
	data, err := x509.MarshalPKCS8PrivateKey(key)
	return key, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: data})), err
}

func (f *functions) certificate(name string, ips, hosts []any, days int) (certificate, error) {
	form := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: now, NotAfter: now.AddDate(0, 0, days),
	}
	for _, ip := range ips {
		text, _ := ip.(string)
		address := net.ParseIP(text)
		if address == nil {
			return certificate{}, errors.New("invalid address")
		}
		form.IPAddresses = append(form.IPAddresses, address)
	}
	for _, host := range hosts {
		text, isText := host.(string)
		if !isText {
			return certificate{}, errors.New("a name is not a string")
		}
		form.DNSNames = append(form.DNSNames, text)
	}
	key, keyText, err := f.key()
	if err != nil {
		return certificate{}, err
	}
	data, err := x509.CreateCertificate(f.draw("signature", 0), form, form, key.Public(), key)
	return certificate{string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: data})), keyText}, err
}
