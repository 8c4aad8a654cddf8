package manifest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubectlyaml "k8s.io/apimachinery/pkg/util/yaml"
)

func readText(text string) ([]Document, error) {
	return Read([]string{"-"}, strings.NewReader(text))
}

func readOne(t *testing.T, text string) Document {
	t.Helper()
	documents, err := readText(text)
	if err != nil || len(documents) != 1 {
		t.Fatalf("got %d documents and error %v, want one document", len(documents), err)
	}
	return documents[0]
}

// configMap is three lines long.
func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

func jsonConfigMap(name string) string {
	return `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "` + name + `"}}`
}

func TestReadFindsObjectsAndTheirLines(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"nothing":             {"", ""},
		"only comments":       {"# a\n---\n# b\n", ""},
		"several":             {configMap("a") + "---\n" + configMap("b"), "a:1 b:5"},
		"empty documents":     {"---\n---\n# Source: x\n\n" + configMap("a") + "--- # next\nnull\n---", "a:5"},
		"end markers":         {configMap("a") + "...\n" + configMap("b") + "...\n# done\n", "a:1 b:5"},
		"directive":           {"%YAML 1.1\n---\n" + configMap("a"), "a:3"},
		"dashes in a value":   {configMap("a") + "data:\n  x: |\n    ---\n    y\n", "a:1"},
		"files joined by cat": {"\uFEFF" + configMap("a") + "\uFEFF---\n" + configMap("b"), "a:1 b:5"},
		"flow style":          {"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "a:1"},
		"JSON stream":         {"\n" + jsonConfigMap("a") + jsonConfigMap("b") + "\n\n" + jsonConfigMap("c"), "a:2 b:2 c:4"},
		"JSON between dashes": {jsonConfigMap("a") + "\n---\n" + jsonConfigMap("b"), "a:1 b:3"},
		"JSON surrogates":     {jsonConfigMap(`\ud83d\ude80`), "🚀:1"},
		"JSON list with tabs": {"{\n\t\"kind\": \"List\",\n\t\"items\": [\n\t\t" + jsonConfigMap("a") + "\n\t]\n}", "a:4"},
		"list":                {"apiVersion: v1\nitems:\n- " + jsonConfigMap("a") + "\n- " + jsonConfigMap("b") + "\nkind: List\n", "a:3 b:4"},
		"empty list":          {"apiVersion: v1\nkind: List\nitems: []\n", ""},
		"typed list":          {"apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}\n", "a:4"},
		"nested list":         {"kind: List\nitems:\n- kind: List\n  items:\n  - " + jsonConfigMap("a"), "a:5"},
		"not a list":          {"apiVersion: x/v1\nkind: AllowList\nmetadata: {name: a}\n", "a:1"},
	} {
		t.Run(name, func(t *testing.T) {
			documents, err := readText(tc.text)
			if err != nil {
				t.Fatal(err)
			}
			var found []string
			for _, d := range documents {
				found = append(found, fmt.Sprintf("%s:%d", d.Object.GetName(), d.Line))
			}
			if got := strings.Join(found, " "); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestReadAgreesWithKubectlOnValues(t *testing.T) {
	text := configMap("a") + `
scalars: [yes, No, on, y, "yes", 0644, 0o17, 0x1F, 1_000, 1e3, 1.0, 0.5, 1.10, 12:30, 2024-01-02, ~, 25%, !!str 5, 9007199254740993]
keys: {80: a, true: b, 1.5: c}
base: &base {cpu: 1, memory: 1Gi}
merged: {<<: *base, cpu: 2}
repeated: {a: 1, a: 2}
folded: >-
  one
  two
`
	want := &unstructured.Unstructured{}
	if err := kubectlyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096).Decode(want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, readOne(t, text).Object); diff != "" {
		t.Errorf("(-kubectl +ours):\n%s", diff)
	}
}

func TestReadAcceptsEveryEncoding(t *testing.T) {
	text := "# Zoë\n" + configMap("a") + "data:\n  text: |\n    naïve\n    🚀\n"
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	asUTF16 := func(order binary.AppendByteOrder, text string) string {
		var encoded []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			encoded = order.AppendUint16(encoded, unit)
		}
		return string(encoded)
	}
	for name, encoded := range map[string]string{
		"CRLF":                  crlf,
		"CR":                    strings.ReplaceAll(text, "\n", "\r"),
		"BOM":                   "\uFEFF" + text,
		"UTF-16LE":              asUTF16(binary.LittleEndian, "\uFEFF"+crlf),
		"UTF-16BE":              asUTF16(binary.BigEndian, "\uFEFF"+text),
		"UTF-16LE without mark": asUTF16(binary.LittleEndian, text),
		"UTF-16BE without mark": asUTF16(binary.BigEndian, text),
	} {
		t.Run(name, func(t *testing.T) {
			d := readOne(t, encoded)
			if got, _, _ := unstructured.NestedString(d.Object.Object, "data", "text"); got != "naïve\n🚀\n" || d.Line != 2 {
				t.Errorf("got %q in an object at line %d", got, d.Line)
			}
		})
	}
}

func TestReadExplainsBadInput(t *testing.T) {
	first := configMap("a") + "---\n"
	// Nine levels of ten aliases each would expand to a billion values.
	laughs := "l0: &l0 ha\n"
	for i := 1; i <= 9; i++ {
		laughs += fmt.Sprintf("l%d: &l%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*l%d,", i-1), 10))
	}
	nested := func(levels int, inner string) string {
		return strings.Repeat("[", levels) + inner + strings.Repeat("]", levels)
	}

	for name, tc := range map[string]struct{ text, want string }{
		"syntax":             {first + "a: 1\nb: c: d\n", ":6: invalid YAML: mapping values are not allowed"},
		"tab":                {first + "a:\n\tb: 1\n", ":6: invalid YAML: found character that cannot start any token (indent with spaces"},
		"no-break space":     {first + "a:\u00A01\nb: 2\n", "line 5 has a no-break space"},
		"code fence":         {"```yaml\n" + configMap("a") + "```\n", "remove the ``` lines"},
		"no separator":       {configMap("a") + configMap("b"), `:5: kind is set twice; put a "---" line`},
		"trailing content":   {jsonConfigMap("a") + "\n{broken", "invalid YAML"},
		"template":           {first + "spec:\n  replicas: {{ .Values.n }}\n", ":6: a key must be a plain value"},
		"text":               {first + "hello\n", `:5: expected a Kubernetes object with apiVersion and kind, found the string "hello"`},
		"no kind":            {first + "replicas: 3\n", ":5: not a Kubernetes object: kind is not set"},
		"no apiVersion":      {"kind: Pod\n", ":1: Pod: not a Kubernetes object: apiVersion is not set"},
		"bad apiVersion":     {"kind: Pod\napiVersion: a/b/c\n", ":2: Pod: apiVersion: expected GROUP/VERSION"},
		"numeric name":       {configMap("123"), ":3: ConfigMap: metadata.name: expected a string, found the number 123; put it in quotes"},
		"items not a list":   {"kind: List\nitems: {}\n", ":2: items: expected a list, found a map"},
		"bad item":           {"kind: List\nitems:\n- 5\n", ":3: expected a Kubernetes object"},
		"Latin-1":            {first + "# caf\xe9\n", ":5: not UTF-8 or UTF-16 text"},
		"cut UTF-16":         {"\xff\xfea\x00b", "ends in the middle of a character"},
		"alias cycle":        {"a: &a [*a]\n", ":1: the alias *a is inside its own anchor"},
		"alias bomb":         {laughs, ":7: aliases expand to more than the limit of 16 MiB"},
		"long alias":         {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 20) + "]", ":2: aliases expand"},
		"deep":               {"a: " + nested(MaxDepth, ""), "nested deeper than the limit of 200 levels"},
		"deep through alias": {"a: &a " + nested(150, "") + "\nb: " + nested(150, "*a"), ":2: nested deeper"},
		"deep JSON":          {`{"a": ` + nested(MaxDepth, "") + "}", "nested deeper"},
		"far too deep":       {"a: " + nested(1<<20, ""), "nested deeper"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readText(tc.text)
			if err == nil || !strings.HasPrefix(err.Error(), "<stdin>:") || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got error %v, want one with %q", err, tc.want)
			}
		})
	}

	t.Run("as deep as allowed", func(t *testing.T) {
		readOne(t, configMap("a")+"x: "+nested(MaxDepth-1, "1"))
	})
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestReadStopsAtTheSizeLimit(t *testing.T) {
	_, err := Read([]string{"-"}, io.MultiReader(strings.NewReader(configMap("a")), endless{}))
	if err == nil || !strings.Contains(err.Error(), "larger than the limit of 32 MiB") {
		t.Errorf("got error %v", err)
	}
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestReadWalksFolders(t *testing.T) {
	writeFiles(t, map[string]string{
		"app/b.yaml":         configMap("b"),
		"app/a/deep/x.YML":   configMap("x"),
		"app/c.json":         jsonConfigMap("c"),
		"app/README.md":      "not a manifest",
		"app/._b.yaml":       "\x00\x05",
		"app/.github/ci.yml": "on: push",
		"extra.txt":          configMap("extra"),
	})
	if err := os.Symlink("app", ".link"); err != nil {
		t.Skip("cannot create links here:", err)
	}
	documents, err := Read([]string{"extra.txt", "-", ".link"}, strings.NewReader(configMap("piped")))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range documents {
		got = append(got, filepath.ToSlash(d.File)+"="+d.Object.GetName())
	}
	want := []string{"extra.txt=extra", "<stdin>=piped", ".link/a/deep/x.YML=x", ".link/b.yaml=b", ".link/c.json=c"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadNamesTheBadPath(t *testing.T) {
	writeFiles(t, map[string]string{
		"docs/README.md": "",
		"broken.json":    jsonConfigMap("a") + "\n\n{\n\"a\": 1\n\"b\": 2}\n",
	})
	for path, want := range map[string]string{
		"docs":        "docs: no .yaml, .yml or .json files",
		"broken.json": "broken.json:5: invalid JSON: invalid character",
		"-":           `cannot read "-"`,
	} {
		if _, err := Read([]string{path}, nil); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
	if _, err := Read([]string{"missing.yaml"}, nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got error %v for a missing file", err)
	}
}
