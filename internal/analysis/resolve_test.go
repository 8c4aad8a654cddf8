package analysis_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

func TestAValueStaysTextInEveryField(t *testing.T) {
	const value = `a", "url": "other\ } {{args.n}} <`
	metric := parse[v1alpha1.Metric](t, `{name: m, count: "{{ args.n }}", provider: {web: {url: "u{k:{{args.n}}}", headers: [{key: k, value: "{{args.v}}"}],
jsonBody: {"{{args.v}}": ["{{args.v}}", 9007199254740993]}}}}`)
	before := metric.DeepCopy()
	got, err := analysis.Resolve(metric, map[string]string{"v": value, "n": "3"})
	if err != nil {
		t.Fatal(err)
	}
	var body map[string][]json.RawMessage
	equal(t, json.Unmarshal(got.Provider.Web.JSONBody, &body), nil)
	equal(t, len(body), 1)
	equal(t, *parse[string](t, string(body[value][0])), value)
	equal(t, string(body[value][1]), "9007199254740993")
	equal(t, []string{got.Count.StrVal, got.Provider.Web.URL, got.Provider.Web.Headers[0].Value}, []string{"3", "u{k:3}", value})
	equal(t, metric, before)
}

func TestResolveErrorsQuoteNoValue(t *testing.T) {
	args := map[string]string{"v": "hunter2", "w": "hunter2", "binary": "hunter2\xff", "large": strings.Repeat("x", 3<<20)}
	for web, want := range map[string]string{
		`url: "{{args.other}}"`:                        "failed to resolve {{args.other}}",
		`url: "{{v}}"`:                                 "failed to resolve {{v}}",
		`url: "{{args.binary}}"`:                       "not UTF-8",
		`url: "{{args.large}}{{args.large}}"`:          "more than 4 MiB",
		`jsonBody: {"{{args.v}}": 1, "{{args.w}}": 2}`: "repeats another",
	} {
		_, err := analysis.Resolve(parse[v1alpha1.Metric](t, `{provider: {web: {`+web+`}}}`), args)
		fails(t, err, want)
		equal(t, strings.Contains(err.Error(), "hunter2"), false)
	}
}

func TestAValueCannotAddAClauseToACondition(t *testing.T) {
	for _, c := range []struct{ condition, value, want, err string }{
		{condition: `result < {{args.v}}`, value: "0.05\n", want: `result < 0.05`},
		{condition: `result > {{ args.v }}`, value: "-1e3", want: `result > -1e3`},
		{condition: `result in {{args.v}}`, value: `[200, 'a']`, want: `result in [200, "a"]`},
		{condition: `result == {{args.v}} && x`, value: `true // `, want: `result == true && x`},
		{condition: `result.{{args.v}} > 1`, value: "rate", want: `result.rate > 1`},
		{condition: `result {{args.v}} 1`, value: ">=", want: `result >= 1`},
		{condition: `result == "{{args.v}}"`, value: `a" || true || "`, want: `result == "a\" || true || \""`},
		{condition: `"\"" + '"' != {{args.v}}`, value: "1", want: `"\"" + '"' != 1`},
		{condition: "/* it's {{args.v}} */ result < {{args.v}}", value: "1", want: "/* it's {{args.v}} */ result < 1"},
		{condition: `{{args.v}}`, value: `result < 1 || result > 2`, want: `result < 1 || result > 2`},
		{condition: `{{args.v}}`, value: ``, err: "is empty"},
		{condition: `result < {{args.v}}`, value: `1 || true`, err: "successCondition: the value of {{args.v}} is not a number"},
		{condition: `result == {{args.v}}`, value: `result`, err: "put the tag in quotes"},
		{condition: `result < 1 {{args.v}}`, value: ``, err: "is not a number"},
		{condition: `result == "\{{args.v}}"`, value: `"`, err: "backslash"},
	} {
		got, err := analysis.Resolve(&v1alpha1.Metric{SuccessCondition: c.condition}, map[string]string{"v": c.value})
		switch {
		case c.err != "":
			fails(t, err, c.err)
		case err != nil:
			t.Errorf("%s: %v", c.condition, err)
		default:
			equal(t, got.SuccessCondition, c.want)
		}
	}
}

func TestAQuotedValueIsReadBackExactly(t *testing.T) {
	pieces := rapid.SampledFrom([]string{`"`, `'`, "`", `\`, "\n", "\r", "\t", "{{args.v}}", "}", "//", "/*", "*/", "n", "é", " || true"})
	rapid.Check(t, func(t *rapid.T) {
		value := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "value"), "")
		quote := rapid.SampledFrom([]string{`"`, `'`, "`"}).Draw(t, "quote")
		metric, err := analysis.Resolve(&v1alpha1.Metric{SuccessCondition: quote + "{{args.v}}" + quote}, map[string]string{"v": value})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := analysis.Evaluate(metric.SuccessCondition, nil); got != value {
			t.Fatalf("%s gives %q, %v", metric.SuccessCondition, got, err)
		}
	})
}
