<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/">
  <soap:Body>
    <order xmlns="urn:example:dispatch">
      <amount>120</amount>
      <packing>PT0.1S</packing>
      <country>NL</country>
    </order>
  </soap:Body>
</soap:Envelope>
