package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/measure"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
)

const (
	successful   = v1alpha1.AnalysisPhaseSuccessful
	inconclusive = v1alpha1.AnalysisPhaseInconclusive
	errored      = v1alpha1.AnalysisPhaseError
)

func setup(spec v1alpha1.WebMetric, condition string) providertest.Setup {
	return providertest.Setup{Metric: v1alpha1.Metric{SuccessCondition: condition, Provider: v1alpha1.MetricProvider{Web: &spec}}}
}

func TestConforms(t *testing.T) {
	for _, path := range []string{"", "{$.rates}"} {
		providertest.Conform(t, providertest.Subject{
			Setup: func(address string) providertest.Setup {
				headers := []v1alpha1.WebMetricHeader{{Key: "X-Api-Key", Value: providertest.Credential}}
				return setup(v1alpha1.WebMetric{URL: address, JSONPath: path, Headers: headers}, "")
			},
			Good:  providertest.JSON(`{"rates": [0.5]}`),
			Empty: providertest.JSON(`[]`),
		})
	}
}

func TestResult(t *testing.T) {
	for name, c := range map[string]struct {
		body, path, condition string
		phase                 v1alpha1.AnalysisPhase
		value, says           string
	}{
		"whole body":          {`{"ok": true}`, "", "result.ok", successful, `{"ok":true}`, ""},
		"first match":         {`{"a": [{"n": 1.5}, {"n": 2}]}`, "{$.a[*].n}", "result == 1.5", successful, "1.5", ""},
		"a string":            {`{"state": "up"}`, "{$.state}", `result == "up"`, successful, `"up"`, ""},
		"text":                {"I am OK", "", `result contains "OK"`, successful, "I am OK", ""},
		"text is judged":      {"down", "", `result == "up"`, v1alpha1.AnalysisPhaseFailed, "down", ""},
		"null field":          {`{"n": null}`, "{$.n}", "", inconclusive, "null", "no data"},
		"empty field":         {`{"n": ""}`, "{$.n}", "", inconclusive, `""`, "len(result) == 0"},
		"no body":             {"", "", "", inconclusive, `""`, "len(result) == 0"},
		"no body, guarded":    {"", "", `result == ""`, successful, `""`, "no data"},
		"no fields, guarded":  {"{}", "", "len(result) == 0", successful, "{}", "no data"},
		"missing field":       {`{"a": 1}`, "{$.b}", "", errored, "", "no data at web.jsonPath"},
		"filter finds none":   {`{"a": [{"n": "x"}]}`, `{$.a[?(@.n=="y")]}`, "", errored, "", "nothing matches"},
		"login page":          {"<html>Sign in</html>", "{$.ok}", "", errored, "", "Sign in"},
		"path without braces": {`{"a": 1}`, "$.a", "", errored, "", "must be in braces"},
	} {
		t.Run(name, func(t *testing.T) {
			address := providertest.Serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, c.body) })
			outcome := setup(v1alpha1.WebMetric{URL: address, JSONPath: c.path}, c.condition).Take(t)
			providertest.Expect(t, outcome, c.phase, c.says)
			if outcome.Measurement.Value != c.value {
				t.Errorf("value is %q, want %q", outcome.Measurement.Value, c.value)
			}
		})
	}
}

func TestTextThatIsDeclaredAsJSON(t *testing.T) {
	for body, phase := range map[string]v1alpha1.AnalysisPhase{"OK": successful, `{"state": "OK`: errored, "<p>OK</p>": errored} {
		address := providertest.Serve(t, providertest.JSON(body))
		providertest.Expect(t, setup(v1alpha1.WebMetric{URL: address}, `result contains "OK"`).Take(t), phase)
	}
}

func TestASecretURLStaysOutOfAnError(t *testing.T) {
	address := providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no hook at "+r.URL.Path+" for "+r.URL.RawQuery, http.StatusNotFound)
	})
	s := setup(v1alpha1.WebMetric{URL: "{{args.hook}}"}, "")
	run, task := s.Run()
	run.Spec.Args = []v1alpha1.Argument{{Name: "hook", ValueFrom: &v1alpha1.ValueFrom{SecretKeyRef: &v1alpha1.SecretKeyRef{Name: "s", Key: "url"}}}}
	outcome := measure.New(measure.Options{Secrets: func(context.Context, string, string) (*corev1.Secret, error) {
		return &corev1.Secret{Data: map[string][]byte{"url": []byte(address + "/hooks/ZZ1?sig=ZZ2\n")}}, nil
	}}).Take(t.Context(), run, task)
	providertest.Expect(t, outcome, errored, "404")
	if message := outcome.Measurement.Message; strings.Contains(message, "ZZ") {
		t.Errorf("a part of the URL shows in %q", message)
	}
}

func TestRequest(t *testing.T) {
	address := providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		case "/slow":
			<-r.Context().Done()
		default:
			body, _ := io.ReadAll(r.Body)
			user, _, _ := r.BasicAuth()
			_, _ = fmt.Fprintf(w, "%s|%s|%s|%s|%s", r.Method, r.Header.Get("Content-Type"), r.Header.Get("X-Team")+r.Referer(), user, body)
		}
	})
	away := providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, address, http.StatusFound) })
	secure := httptest.NewUnstartedServer(providertest.JSON("1"))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()

	team := []v1alpha1.WebMetricHeader{{Key: "x-team", Value: "a\n"}}
	object := json.RawMessage(`{"a":1}`)
	login := v1alpha1.Authentication{BasicAuth: v1alpha1.BasicAuthConfig{Username: "me", Password: "hunter2"}}
	for name, c := range map[string]struct {
		spec         v1alpha1.WebMetric
		value, fault string
	}{
		"body":                 {spec: v1alpha1.WebMetric{URL: address, Method: "PUT", Body: "hi", Headers: team}, value: "PUT||a||hi"},
		"jsonBody":             {spec: v1alpha1.WebMetric{URL: address, Method: "POST", JSONBody: object}, value: `POST|application/json|||{"a":1}`},
		"redirect on a server": {spec: v1alpha1.WebMetric{URL: address + "/moved", Authentication: login}, value: "GET|||me|"},
		"bare redirect":        {spec: v1alpha1.WebMetric{URL: away + "/?a=b"}, value: "GET||||"},
		"insecure":             {spec: v1alpha1.WebMetric{URL: secure.URL, Insecure: true}, value: "1"},
		"untrusted":            {spec: v1alpha1.WebMetric{URL: secure.URL}, fault: "certificate"},
		"redirect with header": {spec: v1alpha1.WebMetric{URL: away, Headers: team}, fault: "use the final address"},
		"two bodies":           {spec: v1alpha1.WebMetric{URL: address, Method: "POST", Body: "x", JSONBody: object}, fault: "use one"},
		"GET with a body":      {spec: v1alpha1.WebMetric{URL: address, Body: "x"}, fault: "needs web.method"},
		"no scheme":            {spec: v1alpha1.WebMetric{URL: "health/check"}, fault: "web.url"},
		"negative timeout":     {spec: v1alpha1.WebMetric{URL: address, TimeoutSeconds: -1}, fault: "web.timeoutSeconds"},
		"timeout":              {spec: v1alpha1.WebMetric{URL: address + "/slow", TimeoutSeconds: 1}, fault: "within 1s"},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := setup(c.spec, "").Take(t)
			if c.fault != "" {
				providertest.Expect(t, outcome, errored, c.fault)
			} else if outcome.Measurement.Value != c.value {
				t.Errorf("got %+v, want the value %q", outcome.Measurement, c.value)
			}
		})
	}
}

func TestOAuth2(t *testing.T) {
	var issued, valid atomic.Int32
	address := providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		token := func() string { return fmt.Sprint("token-", valid.Load()) }
		switch {
		case r.URL.Path != "/token" && r.Header.Get("Authorization") == "Bearer "+token():
			_, _ = io.WriteString(w, "welcome, "+token())
		case r.PostFormValue("client_secret") == "right-secret" && r.PostFormValue("scope") == "read":
			valid.Store(issued.Add(1))
			providertest.JSON(`{"access_token": "`+token()+`", "token_type": "bearer", "expires_in": 3600}`)(w, r)
		default:
			http.Error(w, "unknown: "+r.PostFormValue("client_secret"), http.StatusUnauthorized)
		}
	})
	measurer := providertest.Setup{}.Measurer()
	take := func(secret string, phase v1alpha1.AnalysisPhase, tokens int32) {
		t.Helper()
		client := v1alpha1.OAuth2Config{TokenURL: address + "/token", ClientID: "me", ClientSecret: secret, Scopes: []string{"read"}}
		run, task := setup(v1alpha1.WebMetric{URL: address, Authentication: v1alpha1.Authentication{OAuth2: client}}, "").Run()
		outcome := measurer.Take(t.Context(), run, task)
		providertest.Expect(t, outcome, phase)
		if text := outcome.Measurement.Value + outcome.Measurement.Message; strings.Contains(text, secret) || strings.Contains(text, "token-") {
			t.Errorf("a credential shows in %q", text)
		}
		if issued.Load() != tokens {
			t.Errorf("%d tokens were issued, want %d", issued.Load(), tokens)
		}
	}
	take("right-secret", successful, 1)
	take("right-secret", successful, 1)
	take("wrong-secret", errored, 1)
	valid.Store(0)
	take("right-secret", successful, 2)
}
