package access

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

const (
	localName  = "local"         // the caller while no token is set up
	sharedName = "administrator" // the caller who has the token of TokenVariable

	minShared = 12 // characters
)

var (
	// ErrUnknown means that a token is wrong, revoked or missing.
	ErrUnknown = errors.New("the token is not known")

	// ErrUnreadable means that the file of tokens cannot be read now, so any token may have been revoked.
	ErrUnreadable = errors.New("the tokens cannot be read")
)

// Grant is a caller's right to use the service.
type Grant struct {
	Caller
	Valid context.Context // done once the right has ended

	end context.CancelFunc
}

func newGrant(c Caller) *Grant {
	g := &Grant{Caller: c}
	g.Valid, g.end = context.WithCancel(context.Background())
	return g
}

// Keyring holds the tokens that a running service accepts. It is open to all until a token is set up. From
// then on it stays locked, whatever becomes of the file.
type Keyring struct {
	file     Tokens // empty if there is none
	contents []byte // of the file, when it was last sound

	mu         sync.RWMutex
	local      *Grant            // nil once the keyring is locked
	shared     map[string]*Grant // by hash; none or one
	named      map[string]*Grant // by hash
	unreadable bool
}

// NewKeyring returns the keyring of an administrator's token and a file of named tokens. Either may be empty,
// and the file need not exist yet.
func NewKeyring(shared string, file Tokens) (*Keyring, error) {
	k := &Keyring{file: file}
	switch trimmed := strings.TrimSpace(shared); {
	case shared == "":
		k.local = newGrant(Caller{localName, Administer})
	case len(trimmed) < minShared:
		return nil, fmt.Errorf("the token is too easy to guess; give at least %d characters", minShared)
	case TokenPattern.MatchString(trimmed):
		// A client's shell holds a named token in the same variable. It gets only what the file gives it.
	default:
		k.shared = map[string]*Grant{hash(trimmed): newGrant(Caller{sharedName, Administer})}
	}
	if err := k.Refresh(); err != nil {
		return nil, err
	}
	if shared != "" && k.shared == nil && k.contents == nil {
		return nil, fmt.Errorf("%s holds a named token, and there is no file of tokens to check it against;"+
			" give the --state or --config with which it was added, or unset %[1]s", TokenVariable)
	}
	return k, nil
}

// Locked reports whether callers need a token.
func (k *Keyring) Locked() bool {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.local == nil
}

// Identify returns the grant of a token. With ErrUnreadable it also returns the grant that the token last
// had, if any. Tokens are looked up by their hashes, so the time taken says nothing of a right one.
func (k *Keyring) Identify(secret string) (*Grant, error) {
	key := hash(strings.TrimSpace(secret))
	k.mu.RLock()
	defer k.mu.RUnlock()

	named, shared := k.named[key], k.shared[key]
	switch {
	case k.local != nil:
		return k.local, nil
	case shared != nil:
		return shared, nil
	case k.unreadable:
		return named, ErrUnreadable
	case named == nil:
		return nil, ErrUnknown
	}
	return named, nil
}

// Refresh reads the file again, and ends the grants that it no longer holds. One goroutine at a time may call
// it.
func (k *Keyring) Refresh() error {
	if k.file == "" {
		return nil
	}
	contents, err := k.file.read()
	missing := errors.Is(err, fs.ErrNotExist)
	if k.contents != nil && bytes.Equal(contents, k.contents) || missing && !k.Locked() {
		return nil
	}
	var tokens []Token
	if err == nil {
		tokens, err = k.file.parse(contents)
	}

	k.mu.Lock()
	defer k.mu.Unlock()
	if k.local != nil {
		k.local.end()
		k.local = nil
	}
	k.contents, k.unreadable = nil, err != nil && !missing
	if k.unreadable {
		for _, grant := range k.named {
			grant.end()
		}
		return err
	}
	k.contents = contents
	k.replace(tokens)
	return nil
}

// replace sets the named tokens. The grant of one that has not changed goes on.
func (k *Keyring) replace(tokens []Token) {
	named := map[string]*Grant{}
	for _, token := range tokens {
		grant, caller := k.named[token.Hash], Caller{token.Name, token.Role}
		if grant == nil || grant.Caller != caller || grant.Valid.Err() != nil {
			grant = newGrant(caller)
		}
		named[token.Hash] = grant
	}
	for key, grant := range k.named {
		if named[key] != grant {
			grant.end()
		}
	}
	k.named = named
}
