package config

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/api/httpclient"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/api/webhook"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/text"
)

const maxHooks, maxFilters = 32, 100

var (
	hookName     = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN _-]{0,49}$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

func readHooks(list yamlfile.Value) (hooks []webhook.Hook) {
	for _, v := range list.List(maxHooks) {
		hook := readHook(v)
		if slices.ContainsFunc(hooks, func(h webhook.Hook) bool { return strings.EqualFold(h.Name, hook.Name) }) {
			v.Key("name").Failf("two webhooks are named %q; give each a name of its own", hook.Name)
		}
		hooks = append(hooks, hook)
	}
	return hooks
}

func readHook(v yamlfile.Value) webhook.Hook {
	v.Only("name", "url", "secret", "secret_file", "secret_env", "events", "ca", "private_link")
	hook := webhook.Hook{Name: v.Key("name").Name()}
	if !hookName.MatchString(hook.Name) {
		v.Key("name").Failf(`a webhook's name has up to 50 letters, digits, spaces, "-" and "_"`)
	}

	var err error
	hook.URL, err = httpclient.ParseURL(v.Key("url").Text("the receiver's address"))
	private := v.Key("private_link").BoolOr(false)
	if err != nil {
		v.Key("url").Failf("%v", err)
	} else if httpclient.InTheClear(hook.URL) && !private {
		v.Key("url").Failf(`events would travel to %s unencrypted; use https, or add "private_link: true" to`+
			" this webhook if nobody else can listen on the way", hook.URL.Host)
	}

	hook.Secret, hook.Events = readSecret(v), readFilter(v)
	hook.Client, err = httpclient.Anonymous(optionalPath(v.Key("ca")))
	if err != nil {
		v.Key("ca").Failf("%v", err)
	}
	return hook
}

// readSecret returns a hook's secret. No error repeats a value, since the secret may be under the wrong key.
func readSecret(hook yamlfile.Value) webhook.Secret {
	key, v := hook.OneOf("secret_file", "secret_env", "secret")
	written := ""
	switch key {
	case "secret":
		written = v.Text("a secret")
	case "secret_env":
		name := v.Text("the name of an environment variable")
		written = os.Getenv(name)
		if !variableName.MatchString(name) {
			v.Failf(`"secret_env" should be the name of an environment variable, with no "$"`)
		} else if written == "" {
			v.Failf(`the variable that "secret_env" names is not set; set it to the secret, in Milou's environment`)
		}
	case "secret_file":
		written = readText(v)
	}

	secret, err := webhook.ParseSecret(written)
	if err != nil {
		v.Failf("%v", err)
	}
	return secret
}

func readText(name yamlfile.Value) string {
	file, err := os.Open(name.ResolvePath("the path of a file"))
	if err != nil {
		name.Failf("cannot open the secret's file: %v; paths are relative to this file", yamlfile.Cause(err))
		return ""
	}
	defer file.Close()

	var report yamlfile.Report
	contents := report.Text(file.Name(), file)
	if report.Err != nil {
		name.Failf("%v", report.Err)
	}
	return contents
}

// readFilter returns the types of event that a hook asks for. "mission.*" stands for all that start so.
func readFilter(hook yamlfile.Value) (types []string) {
	known := v1.EventTypes()
	for _, v := range oneOrMore(hook.Key("events"), maxFilters) {
		asked := strings.ToLower(strings.TrimSpace(v.Text("a type of event")))
		prefix, wild := strings.CutSuffix(asked, "*")
		matches := slices.DeleteFunc(slices.Clone(known), func(t string) bool {
			return t != asked && (!wild || !strings.HasPrefix(t, prefix))
		})
		if asked == v1.Snapshot { // it is always sent
			matches = []string{asked}
		}
		if len(matches) == 0 {
			v.Failf("%s", text.Unknown("event", asked, known))
		}
		types = append(types, matches...)
	}
	if hook.Has("events") && types == nil {
		hook.Key("events").Failf(`"events" is empty; name some types, or leave it out for all`)
	}
	return types
}
