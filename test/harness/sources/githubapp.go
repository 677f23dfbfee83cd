package sources

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
)

// GitHubApp is a fake of the endpoint where a GitHub App gets its installation's tokens.
type GitHubApp struct {
	server Server
	key    *rsa.PrivateKey

	mutex  sync.Mutex
	issued int
	tokens map[string]time.Time
}

// The IDs of every [GitHubApp].
const (
	AppID          = "4711"
	AppClientID    = "Iv1.fake"
	installationID = "42"
)

// NewGitHubApp starts an endpoint whose tokens last for life. GitHub's last for an hour.
func NewGitHubApp(t T, life time.Duration) *GitHubApp {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	a := &GitHubApp{key: key, tokens: map[string]time.Time{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/v3/app/installations/"+installationID+"/access_tokens", func(w http.ResponseWriter, r *http.Request) {
		if !a.proves(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) {
			refuse(w, r)
			return
		}
		token, expires := "ghs_"+rand.Text(), time.Now().Add(life)
		a.mutex.Lock()
		defer a.mutex.Unlock()
		a.issued++
		a.tokens[token] = expires
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"token":%q,"expires_at":%q}`, token, expires.UTC().Format(time.RFC3339))
	})
	a.server.serveHTTP(t, HTTPOptions{}, mux.ServeHTTP)
	return a
}

// proves checks a JSON Web Token by GitHub's rules.
func (a *GitHubApp) proves(jwt string) bool {
	parts := strings.Split(jwt, ".")
	if len(parts) != 3 {
		return false
	}
	var decoded [3][]byte
	for i, part := range parts {
		decoded[i], _ = base64.RawURLEncoding.DecodeString(part) // What is damaged fails below.
	}
	var header struct{ Alg string }
	var claims struct {
		Iss      string
		Iat, Exp int64
	}
	digest, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), time.Now().Unix()
	return json.Unmarshal(decoded[0], &header) == nil && header.Alg == "RS256" &&
		json.Unmarshal(decoded[1], &claims) == nil && (claims.Iss == AppID || claims.Iss == AppClientID) &&
		claims.Iat <= now && now < claims.Exp && claims.Exp <= now+600 &&
		rsa.VerifyPKCS1v15(&a.key.PublicKey, crypto.SHA256, digest[:], decoded[2]) == nil
}

// Secret returns the data of a Secret that signs in here, with github-app-base-url set.
func (a *GitHubApp) Secret() map[string][]byte {
	return map[string][]byte{
		"github-app-private-key":     pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(a.key)}),
		"github-app-installation-id": []byte(installationID),
		"github-app-application-id":  []byte(AppID),
		"github-app-base-url":        []byte(a.server.URL + "/api/v3"),
	}
}

// Issued returns how many tokens were issued.
func (a *GitHubApp) Issued() int {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.issued
}

// Revoke ends all tokens so far.
func (a *GitHubApp) Revoke() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	clear(a.tokens)
}

func (a *GitHubApp) valid(token string) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return time.Now().Before(a.tokens[token])
}
