# knvet's entry for a catalog of kpt functions. A catalog that publishes the
# image puts its own registry in place of localhost.
image: localhost/knvet
description: Say, offline, what Config Sync, kpt or the API server would refuse of a package.
tags:
  - validator
  - config sync
sourceURL: https://github.com/knvet/knvet
examplePackageURLs:
  - https://github.com/knvet/knvet/tree/main/testdata/examples/sound
