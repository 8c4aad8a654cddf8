apiVersion: v2
name: outrigger
description: A highly available progressive-delivery controller that serves the Argo Rollouts API
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [canary, blue-green, progressive-delivery, argo-rollouts]
annotations:
  artifacthub.io/license: Apache-2.0
