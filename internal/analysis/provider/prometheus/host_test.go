package prometheus

import "testing"

func TestAmazonHost(t *testing.T) {
	for host, want := range map[string]bool{
		"aps-workspaces.us-east-2.amazonaws.com":             true,
		"aps-workspaces-fips.us-gov-west-1.api.aws":          true,
		"aps-workspaces.cn-north-1.amazonaws.com.cn":         true,
		"aps-workspaces.example.com":                         false,
		"aps-workspaces.us-east-2.amazonaws.com.example.com": false,
		"aps-workspaces.s3-us-west-2.amazonaws.com":          false,
		"aps-workspaces.us-east-2.elb.amazonaws.com":         false,
	} {
		if got := amazonHost.MatchString(host); got != want {
			t.Errorf("%s: got %t", host, got)
		}
	}
}
