- name: echo
  price: 0
  upstream: http://127.0.0.1:9000/echo
