package cluster

import (
	"strings"
	"testing"
)

func TestExecPolicy(t *testing.T) {
	policy := ExecPolicy{Commands: []string{"", "login", "aws eks get-token --cluster-name *", "/opt/auth get ..."}, Env: []string{"REGION"}}
	for line, want := range map[string]bool{
		"login":                            true,
		"REGION=eu login":                  true,
		"LD_PRELOAD=" + marker + " login":  false,
		"login " + marker:                  false,
		"./login":                          false,
		"/opt/auth get":                    true,
		"/opt/auth get --any /thing":       true,
		"/opt/auth":                        false,
		"/opt/auth put":                    false,
		"aws s3 cp a b":                    false,
		"aws eks get-token --cluster-name": false,
		"aws eks get-token --cluster-name arn:aws:eks:eu-west-1:1:cluster/east": true,
		"aws eks get-token --cluster-name --debug":                              false,
		"aws eks get-token --cluster-name file://token":                         false,
		"aws eks get-token --cluster-name /run/token":                           false,
		"aws eks get-token --cluster-name a/../../token":                        false,
		"aws eks get-token --cluster-name east --debug":                         false,
	} {
		words, command := strings.Fields(line), &execConfig{}
		if name, value, ok := strings.Cut(words[0], "="); ok {
			words, command.Env = words[1:], map[string]string{name: value}
		}
		command.Command, command.Args = words[0], words[1:]
		if err := policy.check(command); (err == nil) != want || (err != nil && strings.Contains(err.Error(), marker)) {
			t.Errorf("%s: got %v", line, err)
		}
		if (ExecPolicy{}).check(command) == nil {
			t.Errorf("%s is allowed by default", line)
		}
	}
}

func TestAWSIsACommandLikeAnyOther(t *testing.T) {
	c := read(secret("east", "config", `{"bearerToken": "t", "awsAuthConfig": {"clusterName": "east", "roleARN": "arn:aws:iam::1:role/r", "profile": "p"}}`))
	if _, err := c.Connect(t.Context(), ExecPolicy{}); err == nil || !strings.Contains(err.Error(), `allows the credential command "argocd-k8s-auth"`) {
		t.Errorf("got %v", err)
	}
	if err := (ExecPolicy{Commands: []string{"argocd-k8s-auth aws --cluster-name east --role-arn * --profile p"}}).check(c.config.Exec); err != nil {
		t.Error(err)
	}
}
