package sigv4_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/sigv4"
)

func TestMain(m *testing.M) {
	providertest.IsolateAWS()
	os.Exit(m.Run())
}

func request() *provider.Request {
	return &provider.Request{Getenv: os.Getenv, Now: time.Now()}
}

func TestProfileAssumesARoleOnce(t *testing.T) {
	const role = "arn:aws:iam::123456789012:role/reader"
	var calls atomic.Int32
	t.Setenv("AWS_ENDPOINT_URL", providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if r.PostFormValue("RoleArn") != role || !strings.Contains(r.Header.Get("Authorization"), "Credential=PROFILEKEY/") {
			t.Errorf("STS got %v with %v", r.PostForm, r.Header)
		}
		_, _ = io.WriteString(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ROLEKEY</AccessKeyId>
			<SecretAccessKey>role-secret</SecretAccessKey><SessionToken>role-token</SessionToken>
			<Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`)
	}))
	file := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(file, []byte("[profile team]\nregion=eu-west-1\naws_access_key_id=PROFILEKEY\naws_secret_access_key=x\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CONFIG_FILE", file)

	var signers sigv4.Signers
	for range 2 {
		r := request()
		signer, err := signers.For(t.Context(), r, v1alpha1.Sigv4Config{Profile: "team", RoleARN: role})
		if err != nil {
			t.Fatal(err)
		}
		signed := httptest.NewRequest(http.MethodGet, "/", nil)
		if err := signer.Authorize("aps")(signed, nil); err != nil {
			t.Fatal(err)
		}
		if got := signed.Header.Get("Authorization"); !strings.Contains(got, "Credential=ROLEKEY/") || !strings.Contains(got, "/eu-west-1/aps/") {
			t.Errorf("signed with %q", got)
		}
		if got := r.Mask.Hide("role-secret role-token"); got != "***** *****" {
			t.Errorf("the mask leaves %q", got)
		}
	}
	if calls.Load() != 1 {
		t.Errorf("STS was asked %d times", calls.Load())
	}
}

func TestRefusals(t *testing.T) {
	var signers sigv4.Signers
	for region, want := range map[string]string{
		"":             "set AWS_REGION",
		"example.com/": "example.com/",
		"s3-us-west-2": "not an AWS region",
		"eu-west-1":    "getting the controller's AWS credentials",
	} {
		if _, err := signers.For(t.Context(), request(), v1alpha1.Sigv4Config{Region: region}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("region %q: got %v, want %q", region, err, want)
		}
	}
	r := request()
	r.Managed = true
	if _, err := signers.For(t.Context(), r, v1alpha1.Sigv4Config{}); err == nil || !strings.Contains(err.Error(), "managed cluster") {
		t.Errorf("a managed cluster's run got %v", err)
	}
}
