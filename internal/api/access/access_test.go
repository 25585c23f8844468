package access_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/milou-robot/milou/internal/api/access"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFile(t *testing.T) access.Tokens {
	return access.Tokens(filepath.Join(t.TempDir(), "state", access.TokensFile))
}

// who returns the name and role of a token, or the error, after a refresh.
func who(k *access.Keyring, token string) string {
	_ = k.Refresh()
	grant, err := k.Identify(token)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(grant.Name, " ", grant.Role)
}

func TestAKeyringLocksAtTheFirstTokenAndNeverOpensAgain(t *testing.T) {
	file := newFile(t)
	keys := must(access.NewKeyring("", file))
	expect := func(token, want string) {
		t.Helper()
		if got := who(keys, token); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	unknown, unreadable := access.ErrUnknown.Error(), access.ErrUnreadable.Error()

	expect("", "local administer")
	local := must(keys.Identify(""))
	ward := must(file.Add("ward", access.Order))
	expect(ward, "ward order")
	expect("", unknown)
	grant := must(keys.Identify(ward))
	must(file.Add("wall", access.Watch))
	expect(ward+"X", unknown)
	if local.Valid.Err() == nil || grant.Valid.Err() != nil {
		t.Error("adding a token must end the local grant, and no other")
	}

	sound := must(os.ReadFile(string(file)))
	if strings.Contains(string(sound), strings.TrimPrefix(ward, "milou_")) {
		t.Error("the token is stored")
	}
	for _, damage := range []string{"", "{}", "null", string(sound[:40]), `{"tokens": [{"name": "x"}]}`} {
		must(0, os.WriteFile(string(file), []byte(damage), 0o600))
		expect("", unreadable)
		expect(ward, unreadable)
		_, startErr := access.NewKeyring("", file)
		_, addErr := file.Add("other", access.Watch)
		if startErr == nil || addErr == nil {
			t.Errorf("%q: %v, %v", damage, startErr, addErr)
		}
	}
	must(0, os.WriteFile(string(file), sound, 0o600))
	expect(ward, "ward order")

	grant = must(keys.Identify(ward))
	must(0, errors.Join(grant.Valid.Err(), file.Revoke("Ward"), file.Revoke("wall")))
	expect(ward, unknown)
	expect("", unknown)
	if grant.Valid.Err() == nil || !must(access.NewKeyring("", file)).Locked() {
		t.Error("the last revocation must end its grant, and leave the service locked after a restart")
	}
	must(0, os.Remove(string(file)))
	expect("", unknown)
}

func TestANamedTokenInTheVariableIsNoAdministrator(t *testing.T) {
	file := newFile(t)
	wall := must(file.Add("wall", access.Watch))
	keys := must(access.NewKeyring(wall, file))
	before := who(keys, wall)
	must(0, file.Revoke("wall"))
	if after := who(keys, wall); before != "wall watch" || after != access.ErrUnknown.Error() {
		t.Error(before, after)
	}
	if _, err := access.NewKeyring(wall, ""); err == nil || strings.Contains(err.Error(), wall) {
		t.Error(err)
	}
}

func TestCommandsAtOnceLoseNoChange(t *testing.T) {
	file := newFile(t)
	must(file.Add("old", access.Watch))
	var commands sync.WaitGroup
	commands.Go(func() { must(0, file.Revoke("old")) })
	for i := range 5 {
		commands.Go(func() { must(file.Add(fmt.Sprint("new ", i), access.Watch)) })
	}
	commands.Wait()
	if tokens := must(file.List()); len(tokens) != 5 || strings.Contains(fmt.Sprint(tokens), "old") {
		t.Error(tokens)
	}
}

func TestBadNamesAreRefusedAndNoTokenIsRepeated(t *testing.T) {
	file := newFile(t)
	token := must(file.Add("Zoé", access.Watch))
	for _, name := range []string{"", "=1+1", "a\nb", "Local", "zoe\u0301", token, strings.Repeat("x", 65)} {
		if _, err := file.Add(name, access.Watch); err == nil || strings.Contains(err.Error(), token) {
			t.Errorf("%q: %v", name, err)
		}
	}
	for name, want := range map[string]string{token: "not the token", "Zoe": `did you mean "Zoé"`} {
		err := file.Revoke(name)
		if err == nil || strings.Contains(err.Error(), token) || !strings.Contains(err.Error(), want) {
			t.Error(err)
		}
	}
}
