"""How a refusal or a failure is put to the caller."""
