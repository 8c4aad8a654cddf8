# The CRDs take most of a render's time.
installCRDs: false
controller: {image: {repository: registry.example.com/outrigger}}
