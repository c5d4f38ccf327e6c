"""What every route must do: each test is crossed with the backends and with the dispatcher's own pick."""
