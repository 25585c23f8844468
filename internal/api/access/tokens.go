package access

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/text/unicode/norm"

	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/text"
)

const (
	// TokensFile is the file of the named tokens within a state folder.
	TokensFile = "tokens.json"

	// TokenVariable is the environment variable that holds a token. A client sends it, and a service takes it
	// for an administrator's.
	TokenVariable = "MILOU_TOKEN"

	// tokenPrefix lets people and scanners recognise a token that has strayed.
	tokenPrefix = "milou_"

	maxTokens = 1000
)

var (
	namePattern = regexp.MustCompile(`^[\pL\pN]([\pL\pM\pN ._@'-]{0,62}[\pL\pM\pN])?$`)
	hashPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

	// TokenPattern matches a named token within any text.
	TokenPattern = regexp.MustCompile(tokenPrefix + `[A-Z2-7]{20,}`)
)

// Token is what is stored of a named token.
type Token struct {
	Name  string    `json:"name"`
	Role  Role      `json:"role"`
	Added time.Time `json:"added"`
	Hash  string    `json:"sha256,omitempty"`
}

type storedTokens struct {
	Tokens []Token `json:"tokens"`
}

// hash needs no salt and no stretching, since a stored token has 128 random bits.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Tokens is the path of a file of named tokens.
type Tokens string

// List returns the tokens, oldest first. The error is fs.ErrNotExist if there is no file.
func (t Tokens) List() ([]Token, error) {
	contents, err := t.read()
	if err != nil {
		return nil, err
	}
	return t.parse(contents)
}

func (t Tokens) read() ([]byte, error) {
	contents, err := os.ReadFile(string(t))
	if err != nil {
		return nil, fmt.Errorf("cannot read the tokens in %s: %w", t, yamlfile.Cause(err))
	}
	return contents, nil
}

func (t Tokens) parse(contents []byte) ([]Token, error) {
	var stored storedTokens
	err := json.Unmarshal(contents, &stored)
	incomplete := func(token Token) bool {
		return token.Name == "" || token.Role < Watch || !hashPattern.MatchString(token.Hash)
	}
	if err != nil || stored.Tokens == nil || slices.ContainsFunc(stored.Tokens, incomplete) {
		return nil, fmt.Errorf(`%s is damaged, or is no file of tokens; restore it from a backup, or move it`+
			` away and make new tokens with "milou token add"`, t)
	}
	return stored.Tokens, nil
}

// Add makes a token and returns it. Only its hash is stored.
func (t Tokens) Add(name string, role Role) (secret string, _ error) {
	name = norm.NFC.String(strings.TrimSpace(name))
	switch {
	case !namePattern.MatchString(name) || TokenPattern.MatchString(name):
		return "", errors.New("a token's name says who uses it, as in ward-3: up to 64 letters and digits," +
			" with spaces or any of . _ @ ' - between them")
	case strings.EqualFold(name, localName) || strings.EqualFold(name, sharedName):
		return "", fmt.Errorf("the name %q is kept for callers with no named token; choose another", name)
	}
	if err := os.MkdirAll(filepath.Dir(string(t)), 0o755); err != nil {
		return "", yamlfile.CannotWrite(string(t), err)
	}

	secret = tokenPrefix + rand.Text()
	added := Token{Name: name, Role: role, Added: time.Now().UTC().Truncate(time.Second), Hash: hash(secret)}
	return secret, t.change(func(tokens []Token) ([]Token, error) {
		switch {
		case slices.ContainsFunc(tokens, named(name)):
			return nil, fmt.Errorf("there is a token named %q already; revoke it, or choose another name", name)
		case len(tokens) >= maxTokens:
			return nil, fmt.Errorf("there are %d tokens, which is the limit; revoke some", maxTokens)
		}
		return append(tokens, added), nil
	})
}

// Revoke removes a token. The file stays even when it is empty, and so the service stays locked.
func (t Tokens) Revoke(name string) error {
	name = norm.NFC.String(strings.TrimSpace(name))
	if TokenPattern.MatchString(name) {
		return errors.New(`give the token's name, and not the token; "milou token list" has the names`)
	}
	if _, err := t.List(); err != nil {
		return err
	}
	return t.change(func(tokens []Token) ([]Token, error) {
		if slices.ContainsFunc(tokens, named(name)) {
			return slices.DeleteFunc(tokens, named(name)), nil
		}
		var names []string
		for _, token := range tokens {
			names = append(names, token.Name)
		}
		return nil, fmt.Errorf("%s: %s", t, text.Unknown("token", name, names))
	})
}

func named(name string) func(Token) bool {
	return func(t Token) bool { return strings.EqualFold(t.Name, name) }
}

// change rewrites the file under a lock, so that one command cannot undo another's revocation.
func (t Tokens) change(edit func([]Token) ([]Token, error)) error {
	lock := flock.New(string(t)+".lock", flock.SetPermissions(0o644))
	if err := lock.Lock(); err != nil {
		return yamlfile.CannotWrite(string(t), err)
	}
	defer func() { _ = lock.Close() }() // the lock ends with the process in any case

	tokens, err := t.List()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	tokens, err = edit(tokens)
	if err != nil {
		return err
	}
	contents, _ := json.MarshalIndent(storedTokens{tokens}, "", "  ") // a Token always encodes
	if err := atomicfile.WriteDurably(string(t), append(contents, '\n')); err != nil {
		return yamlfile.CannotWrite(string(t), err)
	}
	return nil
}
