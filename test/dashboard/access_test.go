//go:build linux

package dashboard

import (
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAUserSeesOnlyTheirNamespaces(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	open, closed, late := s.cluster.Namespace(t), s.cluster.Namespace(t), s.cluster.Namespace(t)
	user, token := s.person("user")
	admin, adminToken := s.person("admin")
	revoke := s.grant(user, open, viewer)
	s.grant(user, late, viewer)
	s.grant(admin, metav1.NamespaceAll, viewer)
	s.addRollout(open, "shop")
	s.addRollout(closed, "hidden")
	server := s.startServers(1, "--kloglevel=9")[0]
	api := server.url + "/api/v1"

	for _, path := range []string{"/rollouts", "/stream/rollouts", "/rollouts/" + open + "/shop", "/stream/rollouts/" + open + "/shop", "/shards"} {
		s.visitor().expect(http.StatusUnauthorized, "GET "+api+path, "")
	}
	v, all := s.signIn(server, token), s.signIn(server, adminToken).stream(api+"/stream/rollouts")
	all.await("snapshot", `"hidden"`)
	s.lacks(v.await(api+"/rollouts", `"shop"`), closed)
	for _, path := range []string{"/rollouts/" + closed + "/hidden", "/rollouts/" + closed + "/absent", "/stream/rollouts/" + closed + "/hidden", "/shards"} {
		v.expect(http.StatusForbidden, "GET "+api+path, "")
	}
	v.await(api+"/rollouts/"+open+"/shop", `"allowed":[]`)
	v.expect(http.StatusForbidden, "POST "+api+"/rollouts/"+open+"/shop/abort", "")

	list, page := v.stream(api+"/stream/rollouts"), v.stream(api+"/stream/rollouts/"+open+"/shop")
	list.await("snapshot", `"shop"`)
	page.await("rollout", `"shop"`)
	s.addRollout(closed, "hidden-too")
	all.await("changes", `"hidden-too"`)
	s.cluster.RunKubectl(t, "delete", "rollouts", "--all", "--wait=false", "-n", closed)
	all.await("changes", `"removed":[{"namespace":"`+closed)
	s.addRollout(late, "first")
	list.await("changes", `"first"`)
	s.lacks(list.seen, closed)

	revoke()
	s.lacks(list.await("snapshot", `"first"`), open)
	list.seen = ""
	s.addRollout(open, "after")
	s.addRollout(late, "second")
	list.await("changes", `"second"`)
	s.lacks(list.seen, open)
	page.await("error", "forbidden")

	s.must(s.cluster.Client.CoreV1().ServiceAccounts(s.namespace).Delete(t.Context(), "user", metav1.DeleteOptions{}))
	list.await("signedout", "")
}

func TestActionsAndTheirGuards(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.startController(s.namespace)
	s.addRollout(s.namespace, "shop")
	user, token := s.person("user")
	s.grant(user, s.namespace, releaser)
	replicas, readOnly := s.startServers(2, "--allowed-hosts=rollouts.example.com"), s.startServers(1, "--read-only")[0]
	path := "/api/v1/rollouts/" + s.namespace + "/shop"
	v, shop := s.signIn(replicas[0], token), replicas[1].url+path
	v.await(shop, `"phase":"Healthy"`)
	v.await(replicas[1].url+"/api/v1/shards", `"holder":"outrigger/`)

	v.expect(http.StatusForbidden, "POST "+shop+"/pause", "", "X-CSRF-Token: ")
	v.expect(http.StatusForbidden, "POST "+shop+"/pause", "", "X-CSRF-Token: "+s.signIn(replicas[0], token).csrf)
	v.expect(http.StatusForbidden, "POST "+shop+"/pause", "", "Origin: https://other.example.com")
	v.expect(http.StatusForbidden, "POST "+shop+"/pause", "", "Sec-Fetch-Site: same-site")
	v.expect(http.StatusMisdirectedRequest, "POST "+shop+"/pause", "", "Host: other.example.com")
	v.expect(http.StatusNotFound, "GET "+shop+"/pause", "")
	v.expect(http.StatusForbidden, "POST "+readOnly.url+path+"/pause", "")
	v.await(readOnly.url+path, `"allowed":[]`)
	s.lacks(s.cluster.RunKubectl(t, "get", "rollout/shop", "-n", s.namespace, "-o=jsonpath={.spec}"), `"paused"`)

	v.expect(http.StatusOK, "POST "+shop+"/set-image", `{"container":"app","image":"registry.example.com/app:2"}`)
	v.await(shop, `"phase":"Paused"`)
	v.expect(http.StatusOK, "POST "+shop+"/abort", "")
	v.await(shop, `"phase":"Degraded"`)
	v.expect(http.StatusOK, "POST "+shop+"/retry", "")
	v.await(shop, `"phase":"Paused"`)
	v.expect(http.StatusConflict, "POST "+shop+"/promote", `{"expect":{"stepIndex":0}}`)
	v.expect(http.StatusBadRequest, "POST "+shop+"/promote", `{"expect":{"step":0}}`)
	v.expect(http.StatusBadRequest, "POST "+shop+"/abort", `{"expect":{"stepIndex":0}}`)
	v.expect(http.StatusBadRequest, "POST "+shop+"/promote", `{"revision":1}`)
	v.expect(http.StatusBadRequest, "POST "+shop+"/undo", `{"image":"registry.example.com/app:1"}`)
	v.expect(http.StatusConflict, "POST "+shop+"/promote-full", `{"expect":{"podHash":"other"}}`)
	v.expect(http.StatusOK, "POST "+shop+"/promote", `{"expect":{"stepIndex":1}}`)
	v.await(shop, `"phase":"Healthy"`)

	public := s.visitor()
	public.expect(http.StatusOK, "POST "+replicas[0].url+"/api/v1/login", `{"token":"`+token+`"}`, "Host: rollouts.example.com")
	if c := public.cookies["__Host-outrigger-session"]; c == nil || !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || strings.Contains(c.Value, token) {
		t.Errorf("the cookies are %v", public.cookies)
	}

	list := v.stream(replicas[0].url + "/api/v1/stream/rollouts")
	replicas[0].Terminate()
	list.await("reconnect", "")
	s.must(replicas[0].Wait())
	v.expect(http.StatusOK, "POST "+replicas[1].url+"/api/v1/logout", "")
	v.expect(http.StatusUnauthorized, "GET "+shop, "")
}

func TestTheLocalDashboardNeedsItsAddress(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addRollout(s.namespace, "shop")
	local := s.run(s.cluster.Config(), nil, "dashboard", "--port=0", "--namespace", s.namespace)
	local.url = local.AwaitLog(`is at (\S+)/\n`)[1]
	origin, v := local.url[:strings.LastIndex(local.url, "/")], s.visitor()

	v.await(local.url+"/api/v1/rollouts", `"shop"`)
	v.await(local.url+"/shards", `<base href="`+strings.TrimPrefix(local.url, origin)+`/">`)
	v.expect(http.StatusNotFound, "GET "+origin+"/api/v1/rollouts", "")
	s.lacks(v.expect(http.StatusOK, "GET "+origin+"/", "").body, strings.TrimPrefix(local.url, origin))
	v.expect(http.StatusMisdirectedRequest, "GET "+local.url+"/api/v1/rollouts", "", "Host: other.example.com")
	pause := "POST " + local.url + "/api/v1/rollouts/" + s.namespace + "/shop/pause"
	v.expect(http.StatusForbidden, pause, "")
	v.session(local)
	v.expect(http.StatusOK, pause, "")
}
