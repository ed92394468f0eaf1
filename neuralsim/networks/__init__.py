"""The network classes that users build on."""
